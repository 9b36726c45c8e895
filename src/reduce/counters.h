/* Renumbers what a pack marks as counters, after a cut.
 *
 * A number is *gone* when all the frames that had it are dropped, and each number falls by as many
 * as are gone below it. So a cut opens no gap, while a gap, a repeat or a swap that the trace had
 * stays as it was. */
#pragma once

#include "base/map.h"
#include "reduce/line.h"

/* A zeroed one is empty. */
typedef struct {
  VEC(struct CounterUse *) uses; /* by counter and number, once finished */
  Map counters;                  /* an ordinal, by connection and key */
  Arena arena, scratch;
} Counters;

/* Takes each frame in turn, and then the news that there are no more. */
void counters_add(Counters *counters, Line *line, Description description);
void counters_finish(Counters *counters);
void counters_free(Counters *counters);

/* Works out the new numbers, from which lines are dropped. */
void counters_close_up(Counters *counters);

/* Appends the edits that give the line those numbers. A citation of a number that is gone leaves
 * its list; false when it is in none. */
bool counters_edit(const Line *line, Edits *edits, Arena *arena);
