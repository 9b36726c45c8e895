/* Which parts of a script may be played in another order.
 *
 * A dialogue is a run of steps that starts with a request of the peer's, and ends once all of its
 * requests are answered: one call, say, with the progress and the questions that came of it. A peer
 * that makes its calls in another order, and waits for each answer, needs their dialogues in that
 * order. But a notification between two dialogues may change what the later answer means, as an
 * edit does between two hovers. So it starts a new period, and no dialogue leaves its period. */
#pragma once

#include "replay/script.h"

struct Dialogue {
  Step *first, *last;
  size_t period;
  bool is_under_way; /* play has passed its first step */
};

/* Sets the `dialogue` of each step that is in one. */
void dialogues_find(Script *script);

/* Moves the steps of `later` to just before `awaited`, at which play stands. False, with nothing
 * moved, if they may not change places. */
bool dialogue_move_before(Dialogue *later, Dialogue *awaited);
