#include "replay/dialogue.h"

/* By how much the step changes the number of the peer's requests that wait for a reply. */
static ptrdiff_t change_in_open_requests(const Step *step) {
  ptrdiff_t change = 0;
  if (step->kind == STEP_EXPECT)
    for (size_t i = 0; i < step->message.key_count; i++)
      change += step->replies[i] != NULL;
  else
    for (const StepList *request = step->requests; request; request = request->next)
      change--;
  return change;
}

/* Outside a dialogue: whatever the peer says, and any request of ours. */
static bool starts_period(const Step *step) {
  return step->kind == STEP_EXPECT || step->message.is_request;
}

void dialogues_find(Script *script) {
  Dialogue *dialogue = NULL;
  ptrdiff_t open_requests = 0;
  size_t period = 0;
  for (Step *step = script->first; step; step = step->next) {
    open_requests += change_in_open_requests(step);
    if (!dialogue && open_requests > 0) {
      dialogue = ARENA_NEW(&script->arena, Dialogue);
      dialogue->first = step;
    }
    if (step->kind == STEP_HANG_UP || step->kind == STEP_SIGNAL ||
        (!dialogue && starts_period(step)))
      period++;
    step->dialogue = dialogue;
    if (dialogue) {
      dialogue->last = step;
      dialogue->period = period;
    }
    if (open_requests == 0)
      dialogue = NULL;
  }
}

/* Two different methods are often steps of one procedure, such as to initialize and then to open a
 * session. A request that is about something, such as a tool, is taken to stand on its own. */
static bool are_independent(const Message *one, const Message *other) {
  return one->about.size || other->about.size || str_equal(one->label, other->label);
}

bool dialogue_move_before(Dialogue *later, Dialogue *awaited) {
  if (later->period != awaited->period ||
      !are_independent(&later->first->message, &awaited->first->message))
    return false;
  later->first->previous->next = later->last->next;
  if (later->last->next)
    later->last->next->previous = later->first->previous;
  later->last->next = awaited->first;
  awaited->first->previous = later->last;
  return true;
}
