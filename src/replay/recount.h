/* Renumbers what a pack marks as counters. Each number keeps its distance from the one before it in
 * its count, so a sequence number rises by one, and the frames of one turn still share theirs. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "engine/describe.h"
#include "json/scan.h"

/* One counter of a recorded frame. */
typedef struct {
  int64_t first; /* the number with which its count began */
  int64_t step;  /* from the number that was due next: 0 for that one, -1 for the last one again */
} CountStep;

typedef struct {
  CountStep *items; /* in the order of the frame's marks */
  size_t count;
} CountSteps;

typedef struct {
  int64_t *next;
  int64_t before;
} CountChange;

/* The counts of one side, recorded or live. Start with the first two members set. */
typedef struct {
  Describer *describer;
  Side side;
  Map counts;               /* by key */
  Map renumbered;           /* of int64_t: the latest live number, by key and recorded number */
  VEC(CountChange) changes; /* by the latest frame */
  JsonDoc doc;
  Buf scratch;
} Recount;

/* Takes each recorded frame in turn. */
CountSteps recount_measure(Recount *recount, Str frame, Arena *arena);

/* Rewrites a frame that is about to be sent. A counter that has no step takes the next number. */
void recount_apply(Recount *recount, CountSteps steps, Buf *frame);

/* Gives back the numbers of the latest frame, which is not sent after all. */
void recount_undo(Recount *recount);

void recount_free(Recount *recount);
