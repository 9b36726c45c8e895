/* Counts what passes while inputs are checked, one after another. */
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
  const char *path_of_longest;
} SideTally;

/* Where a measure came closest to its limit. */
typedef struct {
  int64_t peak, limit;
  uint64_t frame;
  const char *path;
} Gauge;

enum { SLOWEST_CALLS = 10 };

typedef struct {
  const char *path;
  Side asker;
  Buf conn, label, about;
  uint64_t request, reply; /* frame numbers */
  int64_t latency;
} SlowCall;

/* A zeroed one is empty. */
typedef struct {
  SideTally sides[SIDE_STDERR + 1];
  Map gauges;
  Map statuses; /* how many HTTP exchanges had each, by the status as an int64_t */
  SlowCall slowest[SLOWEST_CALLS]; /* in order; of equally slow ones, the earlier comes first */
  size_t slowest_count;

  /* Of the latest input. */
  const char *path;
  const CheckResult *check;
  uint64_t last_frame;
  int64_t first_time, last_time; /* NO_TIME when nothing has one */
  Pairing *pairing;
} Tally;

/* Adds an input, whose name must outlast the tally. Free `check` whatever the outcome. */
void tally_input(Tally *tally, Input *input, CheckResult *check);

/* Sorts the latencies, once all inputs are added. */
void tally_sort(Tally *tally);
void tally_free(Tally *tally);
