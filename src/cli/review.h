/* What the user's settings make of one check, beyond the rules of the packs.
 *
 * While the check runs, a review watches its items. It adds a finding for each reply that is over
 * its budget (budgets.h), and remembers what each frame was about (topics.h). Afterwards it takes
 * out the findings that are there on purpose (expected.h), and then those that a baseline lists
 * (baseline.h). magilint and magitrace show both go through it, and so agree. */
#pragma once

#include "cli/baseline.h"
#include "cli/expected.h"

/* Zero it, then set what is wanted of the members above `pairing`. */
typedef struct {
  const Settings *settings;
  const char *path;
  Baseline *baseline; /* NULL for none */
  bool wants_topics;  /* even without one, for review_write_baseline */
  Side only_side;
  bool is_partial; /* only some of the input is read */

  Pairing *pairing;
  Topics topics;
  uint64_t timed_replies; /* that had a budget */
  uint64_t *announced;    /* for review_will_keep: a count for each expectation */
  Buf masked;
} Review;

/* Whether review_item needs to be called at all. */
bool review_wants_items(const Review *review);

/* For an observer's on_item. Returns the finding that it added to the result, or NULL. */
const Finding *review_item(Review *review, CheckResult *result, const Item *item);

/* For a live report, which cannot wait for the end: whether a finding that has just been made will
 * be left in the result. Ask once for each. */
bool review_will_keep(Review *review, const Finding *finding);

/* Once the check has ended: see expected_settle, whose count it returns. */
size_t review_settle(Review *review, CheckResult *result, Marks *marks);

/* After that, one of these may follow, on the thread that owns the baseline. Both take findings out
 * of the result: those that the review's baseline lists, or all of them, into a new one. */
void review_apply_baseline(const Review *review, CheckResult *result);
void review_write_baseline(const Review *review, CheckResult *result, Baseline *baseline);

void review_free(Review *review);
