/* Findings that an input has on purpose: those that its config expects, and under --test those
 * that its records mark. */
#pragma once

#include "cli/settings.h"

/* One rule in a record's "expect". */
typedef struct {
  Str rule;
  Location location; /* where the record starts */
  Location end;      /* and where it ends */
  bool is_met;
} ExpectMark;

/* A zeroed one is empty. */
typedef struct {
  VEC(ExpectMark) list;
  Location last_read; /* one record may give several items */
  Arena arena;
} Marks;

void marks_read(Marks *marks, const Item *item);
void marks_free(Marks *marks);

/* Whether the config expects the finding. `found` has a count for each of the expectations, which
 * starts at 0: the finding is added to all that cover it and have not reached their own `count`. */
bool expected_take(const Settings *settings, uint64_t *found, const Finding *finding);

/* Takes the expected findings out of the result, and those of rules that `settings` leave
 * off. If `is_complete`, appends a finding for each expectation that is unmet, and returns how
 * many. */
size_t expected_settle(CheckResult *result, const Settings *settings, Marks *marks,
                       bool is_complete);

/* Rewords the first `count` findings, to say that the example should have marked them. */
void expected_call_unmarked(CheckResult *result, size_t count);
