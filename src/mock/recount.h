/* Renumbers what a pack marks as counters. Each number keeps its distance from the one before it in
 * its count, so a sequence number rises by one, and the frames of one turn still share theirs. */
#pragma once

#include "base/map.h"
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

/* The counts of one conversation, recorded or live. A zeroed one is empty. */
typedef struct {
  Map counts;     /* by key */
  Map renumbered; /* of int64_t: the latest live number, by key and recorded number */
  JsonDoc doc;
  Buf scratch;
} Recount;

/* Takes each frame of the recorded backend in turn. */
CountSteps recount_measure(Recount *recount, Describer *describer, Str frame, Arena *arena);

/* Rewrites a frame that is about to be sent. A counter that has no step takes the next number. */
void recount_apply(Recount *recount, Describer *describer, CountSteps steps, Buf *frame);

void recount_free(Recount *recount);
