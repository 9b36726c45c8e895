#include "hunt/plan.h"

#include "base/hash.h"

/* A frame moves past at most this many others, so that a long list of queries is not sent at once.
 */
enum { FARTHEST_MOVE = 6 };

/* So many different queries are polled. */
enum { MOST_POLLS = 2 };

uint64_t plan_subject(const Message *message) {
  return hash_pair(hash_pair(hash_bytes(message->label), hash_bytes(message->about)),
                   message->is_request);
}

static bool is_send(const Step *step) {
  return step->kind == STEP_SEND && step->frame &&
         (step->message.is_request || !step->message.is_reply);
}

static void note_ids(Plan *plan, const Step *step) {
  MESSAGE_SLOTS (slot, &step->message) {
    FirstUse *issuer = MAP_PUT(&plan->issuers, slot->id.key, FirstUse);
    if (!issuer->step)
      *issuer = (FirstUse){step, slot->is_request_id};
    plan->highest_id = MAX_OF(plan->highest_id, slot->is_request_id ? id_number(slot->id) : 0);
  }
}

/* Finds the step that ends each piece of work. */
static void find_ends(Plan *plan) {
  Map open = {0};  /* of Step *, by key */
  Map ended = {0}; /* likewise: ends that came with nothing open */
  for (const Step *step = plan->script.first; step; step = step->next) {
    const Conduct *conduct = &step->message.conduct;
    MapEntry *opened = conduct->ends.size ? map_find(&open, conduct->ends) : NULL;
    if (opened) {
      plan->standings[(*(const Step **)map_block(opened))->order].end = step;
      map_remove(&open, opened);
    } else if (conduct->ends.size) {
      *MAP_PUT(&ended, conduct->ends, const Step *) = step;
    }
    if (conduct->opens.size == 0 || map_find(&open, conduct->opens))
      continue;
    /* Work may be over before the reply that tells of it. */
    const Step **early = map_get(&ended, conduct->opens);
    if (early && step->requests && step->requests->step->order < (*early)->order)
      plan->standings[step->order].end = *early;
    else
      *MAP_PUT(&open, conduct->opens, const Step *) = step;
  }
  map_free(&open);
  map_free(&ended);
}

/* The order at which the work that this step starts is over, or 0 where the recording has none. */
static size_t end_of_work(const Plan *plan, const Step *step) {
  const Step *reply = is_send(step) ? step_reply(step) : NULL;
  const Step *end = plan->standings[(reply ? reply : step)->order].end;
  return MAX_OF(reply ? reply->order : 0, end ? end->order : 0);
}

static void find_standings(Plan *plan) {
  VEC(const Step *) open = {0}; /* what has ended stays until all above it have too */
  Standing now = {0};
  int64_t last_time = NO_TIME;
  bool is_in_stream = false;
  for (const Step *step = plan->script.first; step; step = step->next) {
    while (open.count && end_of_work(plan, open.items[open.count - 1]) < step->order)
      open.count--;
    if (now.opener && end_of_work(plan, now.opener) < step->order)
      now.opener = NULL;
    now.is_in_work = open.count > 0;
    if (step->kind == STEP_EXPECT) {
      bool has_gap = now.is_in_work && now.frames && last_time != NO_TIME && step->time != NO_TIME;
      plan->longest_gap = MAX_OF(plan->longest_gap, has_gap ? step->time - last_time : 0);
      now.frames++;
      now.replies += step->message.is_reply;
      now.landmarks += !step->message.is_piece || !is_in_stream || step->message.is_reply;
      is_in_stream = step->message.is_piece;
    }
    last_time = step->frame ? step->time : last_time;
    bool is_work = end_of_work(plan, step) > step->order;
    if (is_work)
      VEC_PUSH(&open, step);
    /* A query or a cancel is no work that others could be moved within. */
    if (is_work && !step->message.conduct.is_movable)
      now.horizon = end_of_work(plan, step);
    now.next_send += is_send(step);
    now.end = plan->standings[step->order].end;
    plan->standings[step->order] = now;
    if (is_work && step->kind == STEP_EXPECT && !step->requests)
      now.opener = step;
  }
  VEC_FREE(&open);
}

static void list_steps(Plan *plan) {
  Send next = {0};
  Recount recount = {plan->script.describer, SIDE_CLIENT};
  plan->closing = NO_SEND;
  for (const Step *step = plan->script.first; step; step = step->next) {
    note_ids(plan, step);
    if (step->kind == STEP_SEND && step->frame) {
      plan->sample = plan->sample ? plan->sample : step->item;
      plan->standings[step->order].counts =
          recount_measure(&recount, step->message.text, &plan->script.arena);
    }
    if (is_send(step)) {
      if (step->message.conduct.is_last && plan->closing == NO_SEND)
        plan->closing = plan->sends.count;
      VEC_PUSH(&plan->sends, (Send){step, step->order, next.cue, next.frames_before});
      next = (Send){0};
    } else if (step->kind == STEP_EXPECT) {
      next.frames_before++;
      /* Outside of work, a stream is chatter such as a log, which nobody waits for. */
      if (!step->message.is_piece || plan->standings[step->order].is_in_work)
        next.cue = step;
    }
    if (step->kind == STEP_EXPECT && !step->requests) {
      Lookalikes *like =
          MAP_PUT(&plan->lookalikes, HASH_KEY(plan_subject(&step->message)), Lookalikes);
      VEC_PUSH(&like->steps, step);
    }
  }
  recount_free(&recount);
  plan->closing = MIN_OF(plan->closing, plan->sends.count);
  plan->standings[plan->step_count - 1] = plan->standings[plan->step_count - 2];
  VEC_PUSH(&plan->sends, (Send){NULL, plan->step_count - 1, next.cue, next.frames_before});
}

static bool stays(const Plan *plan, size_t index) {
  return !plan->sends.items[index].step->message.conduct.is_movable;
}

/* Whether the send names an id of the step's, or one from its reply. */
static bool depends_on(const Plan *plan, const Send *send, const Step *step) {
  MESSAGE_SLOTS (slot, &send->step->message) {
    const FirstUse *issuer = map_get(&plan->issuers, slot->id.key);
    if (issuer->step == step || issuer->step == step_reply(step))
      return true;
  }
  return false;
}

/* A frame goes no further than the first one that stays and comes after the work around it. */
static size_t find_latest(const Plan *plan, const Movable *movable) {
  const Standing *standing = &plan->standings[movable->step->order];
  size_t latest = standing->next_send;
  for (; latest < MIN_OF(plan->closing, standing->next_send + FARTHEST_MOVE); latest++) {
    const Send *send = &plan->sends.items[latest];
    if ((stays(plan, latest) && send->order > standing->horizon) ||
        (movable->send != NO_SEND && depends_on(plan, send, movable->step)))
      break;
  }
  return latest;
}

static void add_movable(Plan *plan, Movable movable) {
  size_t next = plan->standings[movable.step->order].next_send;
  if (next > plan->closing)
    return;
  movable.earliest = MIN_OF(next, movable.send);
  while (movable.earliest > 0 && movable.earliest + FARTHEST_MOVE > next &&
         !stays(plan, movable.earliest - 1))
    movable.earliest--;
  movable.latest = find_latest(plan, &movable);

  size_t start = movable.earliest ? plan->sends.items[movable.earliest - 1].order : 0;
  MESSAGE_SLOTS (slot, &movable.message) {
    const FirstUse *issuer = map_get(&plan->issuers, slot->id.key);
    if (issuer && !slot->is_request_id && (issuer->step != movable.step || movable.send == NO_SEND))
      start = MAX_OF(start, issuer->step->order);
  }
  const Standing *from = &plan->standings[start];
  size_t end = plan->sends.items[movable.latest].order;
  size_t horizon = plan->standings[movable.step->order].horizon;
  if (movable.kind != MOVABLE_RECORDED && horizon > start)
    end = MIN_OF(end, horizon);
  const Standing *to = &plan->standings[MAX_OF(start, end)];
  size_t uncounted = movable.kind == MOVABLE_CANCEL ? to->replies - from->replies : 0;
  movable.frames = to->frames - from->frames - uncounted;
  movable.landmarks = to->landmarks - from->landmarks - uncounted;
  VEC_PUSH(&plan->movables, movable);
}

static int compare_movables(const void *first, const void *second) {
  const Movable *a = first;
  const Movable *b = second;
  if (a->earliest != b->earliest)
    return a->earliest < b->earliest ? -1 : 1;
  if (a->step != b->step)
    return a->step->order < b->step->order ? -1 : 1;
  return a->kind != b->kind ? (int)a->kind - (int)b->kind
                            : str_compare(a->message.label, b->message.label);
}

/* Requests that may move and that name no id, each with another label. */
static size_t find_polls(const Plan *plan, const Message *polls[static MOST_POLLS]) {
  size_t count = 0;
  for (size_t i = 0; i < plan->closing && count < MOST_POLLS; i++) {
    const Message *query = &plan->sends.items[i].step->message;
    bool fits = query->conduct.is_movable && query->is_request && query->about.size == 0;
    MESSAGE_SLOTS (slot, query)
      fits &= slot->is_request_id;
    for (size_t j = 0; j < count; j++)
      fits &= !str_equal(polls[j]->label, query->label);
    if (fits)
      polls[count++] = query;
  }
  return count;
}

/* Whether it is a send in whose work the backend says more than a reply. */
static bool is_eventful(const Plan *plan, const Step *step) {
  return is_send(step) && !step->message.conduct.is_movable &&
         plan->standings[end_of_work(plan, step)].frames > plan->standings[step->order].frames + 1;
}

static void find_movables(Plan *plan) {
  const Message *polls[MOST_POLLS];
  size_t poll_count = find_polls(plan, polls);
  Str last_cancel = {0}; /* several frames of one run may offer it */
  Script *script = &plan->script;
  for (const Step *step = script->first; step; step = step->next) {
    const Conduct *conduct = &step->message.conduct;
    if (is_send(step) && conduct->is_movable)
      add_movable(plan, (Movable){MOVABLE_RECORDED, step->message, step,
                                  plan->standings[step->order].next_send - 1});
    Message cancel;
    bool is_new_cancel = conduct->cancel.size && !str_equal(conduct->cancel, last_cancel);
    last_cancel = is_new_cancel && step->kind == STEP_EXPECT ? conduct->cancel : last_cancel;
    if (is_new_cancel &&
        message_parse(&cancel, script->describer, conduct->cancel, SIDE_CLIENT, &script->arena))
      add_movable(plan, (Movable){MOVABLE_CANCEL, cancel, step, NO_SEND});
    for (size_t i = 0; i < poll_count && is_eventful(plan, step); i++)
      add_movable(plan, (Movable){MOVABLE_POLL, *polls[i], step, NO_SEND});
  }
  if (plan->movables.count)
    qsort(plan->movables.items, plan->movables.count, sizeof(Movable), compare_movables);
}

bool plan_load(Plan *plan, Transcript *transcript, Failure *failure) {
  if (!script_load(&plan->script, transcript, SIDE_CLIENT, failure))
    return false;
  plan->step_count = 2;
  for (const Step *step = plan->script.first; step; step = step->next)
    plan->step_count = step->order + 2;
  plan->standings = mem_zeroed(plan->step_count, sizeof(Standing));
  find_ends(plan);
  find_standings(plan);
  list_steps(plan);
  find_movables(plan);
  return plan->sample ||
         fail(failure, "%s has no frames of the client's to send", transcript->input->name);
}

void plan_free(Plan *plan) {
  for (MapEntry *entry = plan->lookalikes.oldest; entry; entry = entry->newer)
    VEC_FREE(&((Lookalikes *)map_block(entry))->steps);
  map_free(&plan->lookalikes);
  map_free(&plan->issuers);
  VEC_FREE(&plan->sends);
  VEC_FREE(&plan->movables);
  free(plan->standings);
  script_free(&plan->script);
}
