/* All that differs between two outlines. Each array of two is by OLD and NEW. */
#pragma once

#include "diff/changes.h"

typedef enum {
  DIFFERENCE_ADDED,
  DIFFERENCE_MISSING,
  DIFFERENCE_MOVED,
  DIFFERENCE_CHANGED,
  /* A request has a reply with another label, or none; or a backend ends in another way. */
  DIFFERENCE_OUTCOME,
} DifferenceKind;

typedef struct {
  DifferenceKind kind;
  const Topic *subject;   /* what to call it by: for a reply, its request */
  const Topic *topics[2]; /* NULL where a trace lacks it */
  Str outcomes[2];
  Changes changes;
  size_t position; /* the index of the new outline's topic at or after which it belongs */
  size_t serial;
} Difference;

/* A rule that has more or fewer errors and warnings than it had. */
typedef struct {
  const Rule *rule;
  uint64_t counts[2];
  const Finding *example; /* from the trace that has more; NULL when none of them was kept */
} FindingShift;

/* Requests with one label and `about` whose replies take notably longer or less long. */
typedef struct {
  const Topic *subject;
  size_t count;
  int64_t medians[2]; /* microseconds */
} LatencyShift;

typedef struct {
  Outline outlines[2];
  VEC(Difference) differences; /* in the order of the new trace */
  VEC(FindingShift) findings;
  VEC(LatencyShift) latencies;
  Arena arena;
} Comparison;

/* Fill in the lists, in this order, once the outlines are open. */
void compare_messages(Comparison *comparison);
void compare_findings(Comparison *comparison);
void compare_latencies(Comparison *comparison);

static inline bool comparison_differs(const Comparison *comparison) {
  return comparison->differences.count || comparison->findings.count;
}

void comparison_free(Comparison *comparison);
