/* Counts what passes while an input is checked. */
#pragma once

#include "base/map.h"
#include "engine/pairing.h"
#include "view/input.h"

typedef struct {
  uint64_t answered, unanswered;
  VEC(int64_t) latencies;
} RequestTally;

typedef struct {
  uint64_t frames, bytes, largest;
  RequestTally requests;
  Map subjects; /* the same again for each thing that requests were about, such as a tool */
} LabelTally;

typedef struct {
  uint64_t frames, bytes;
  uint64_t other_bytes; /* noise, or all that stderr says */
  Map labels;           /* of LabelTally */
  uint64_t stalls;
  int64_t stalled, longest_stall;
  uint64_t frame_before_longest;
} SideTally;

/* Where a measure came closest to its limit. */
typedef struct {
  int64_t peak, limit;
  uint64_t frame;
} Gauge;

typedef struct {
  const CheckResult *check;
  SideTally sides[SIDE_STDERR + 1];
  Map gauges;
  uint64_t last_frame;
  int64_t first_time, last_time; /* NO_TIME when nothing has one */
  Pairing *pairing;
} Tally;

/* Free both results whatever the outcome. Latencies come sorted. */
void tally_input(Tally *tally, Input *input, CheckResult *check);
void tally_free(Tally *tally);
