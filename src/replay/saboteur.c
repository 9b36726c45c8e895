#include "replay/saboteur.h"

#include <inttypes.h>

#include "base/clock.h"

/* Long enough for the peer to have read one piece before the next comes. */
#define SPLIT_PAUSE MILLISECONDS(20)
#define LONGEST_PAUSE 1e15
#define NOISE "magitrace: this line is injected noise\n"

enum { SPLIT_PIECES = 4 };

static const Step *next_own_frame(const Step *step) {
  do
    step = step->next;
  while (step && !(step->kind == STEP_SEND && step->frame));
  return step;
}

static bool verify_fault(const Fault *fault, const Script *script, const char *name,
                         Failure *failure) {
  const Step *step = script->first;
  while (step && step->frame != fault->frame)
    step = step->next;
  if (!step)
    return fail(failure, "--inject %s: %s has no such frame", fault->text, name);
  if (step->kind != STEP_SEND)
    return fail(failure, "--inject %s: that frame of %s is the %s's, and this replay is the %s",
                fault->text, name, side_name(side_peer(script->side)), side_name(script->side));
  return fault->kind != FAULT_SWAP || next_own_frame(step) ||
         fail(failure, "--inject %s: the %s has no later frame in %s to swap it with", fault->text,
              side_name(script->side), name);
}

bool saboteur_verify(const Saboteur *saboteur, const Script *script, const char *name,
                     Failure *failure) {
  VEC_EACH (fault, saboteur->faults)
    if (!verify_fault(fault, script, name, failure))
      return false;
  const Step *step = script->first;
  while (step && step->time == NO_TIME)
    step = step->next;
  return saboteur->speed == 0 || step ||
         fail(failure, "%s has no times for --speed to keep; --normalize drops them", name);
}

/* The live time that lies as far after `start` as `step` did after `earlier`. */
static int64_t in_step_with(const Saboteur *saboteur, int64_t start, const Step *earlier,
                            const Step *step) {
  if (!earlier || earlier->time == NO_TIME || step->time <= earlier->time)
    return start;
  double gap = ((double)step->time - (double)earlier->time) / saboteur->speed;
  return start + (int64_t)MIN_OF(gap, LONGEST_PAUSE);
}

/* A run of our own steps is timed from when each was due, so that lateness does not add up. A reply
 * also takes at least as long as it did, whenever the frames in between have come. */
static int64_t due_time(const Saboteur *saboteur, const Step *step) {
  int64_t due = clock_now();
  if (saboteur->speed > 0) {
    bool is_in_run = saboteur->timed && saboteur->timed == step->previous;
    due = in_step_with(saboteur, is_in_run ? saboteur->resume_time : due, step->previous, step);
    for (const StepList *request = step->requests; request; request = request->next) {
      int64_t answered = in_step_with(saboteur, request->step->matched_at, request->step, step);
      due = MAX_OF(due, answered);
    }
  }
  VEC_EACH (fault, saboteur->faults)
    due += fault->frame == step->frame ? fault->delay : 0;
  return due;
}

int64_t saboteur_pause(const Saboteur *saboteur) {
  int64_t left = saboteur->resume_time - clock_now();
  return MAX_OF(left, saboteur->rest.size ? 1 : 0);
}

bool saboteur_is_ready(Saboteur *saboteur, const Step *step, Outbox *out) {
  Buf *rest = &saboteur->rest;
  if (rest->size && outbox_is_empty(out) && clock_now() >= saboteur->resume_time) {
    size_t size = MIN_OF(saboteur->piece_size, rest->size);
    outbox_add(out, (Str){rest->data, size});
    buf_drop(rest, size);
    saboteur->resume_time = clock_now() + (rest->size ? SPLIT_PAUSE : 0);
  }
  if (rest->size || saboteur->fatal)
    return false;
  if (step && step != saboteur->timed) {
    saboteur->resume_time = due_time(saboteur, step);
    saboteur->timed = step;
  }
  return clock_now() >= saboteur->resume_time;
}

void saboteur_send(Saboteur *saboteur, const Step *step, Str bytes, Outbox *out) {
  size_t counts[FAULT_KINDS] = {0};
  VEC_EACH (fault, saboteur->faults) {
    if (fault->frame != step->frame)
      continue;
    counts[fault->kind]++;
    saboteur->latest = fault;
    if (fault->kind == FAULT_CRASH || (fault->kind == FAULT_TRUNCATE && !saboteur->fatal))
      saboteur->fatal = fault;
  }
  if (counts[FAULT_DROP] && step->message.is_request && step->replies[0])
    step->replies[0]->is_skipped = true;

  Buf sent = {0};
  for (size_t i = 0; i < counts[FAULT_NOISE]; i++)
    buf_add(&sent, STR(NOISE));
  if (counts[FAULT_TRUNCATE])
    buf_add(&sent,
            (Str){bytes.data, bytes.size - MIN_OF(step->message.text.size / 2 + 1, bytes.size)});
  for (size_t i = 0; i <= counts[FAULT_REPEAT] && !counts[FAULT_DROP] && !saboteur->fatal; i++)
    buf_add(&sent, bytes);
  if (step->frame && !saboteur->fatal) {
    buf_add(&sent, buf_str(&saboteur->swapped));
    saboteur->swapped.size = 0;
  }

  Buf *later = counts[FAULT_SWAP] && !saboteur->fatal    ? &saboteur->swapped
               : counts[FAULT_SPLIT] && !saboteur->fatal ? &saboteur->rest
                                                         : NULL;
  saboteur->piece_size = sent.size / SPLIT_PIECES + 1;
  if (later)
    buf_add(later, buf_str(&sent));
  else
    outbox_add(out, buf_str(&sent));
  buf_free(&sent);
}

void saboteur_free(Saboteur *saboteur) {
  buf_free(&saboteur->swapped);
  buf_free(&saboteur->rest);
}
