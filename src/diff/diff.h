/* magitrace diff: what differs between two conversations, apart from what always does.
 *
 * Each trace becomes an *outline* (outline.h): a tree in which a request holds its reply and the
 * messages that carry the ids it issued, and in which a stream is one message. A message is known
 * by a hash that leaves out ids, clocks and counters (digest.h). The two trees are matched from the
 * top down (twins.h), so one added message disturbs nothing around it. Messages that were matched
 * but differ are compared value by value (changes.h). All of that, with the findings and latencies
 * that differ, is a *comparison* (comparison.h), which print.h writes for a person or a script. */
#pragma once

#include "base/style.h"
#include "view/marks.h"
#include "view/transcript.h"

typedef struct {
  bool wants_json;
  LabelGlobs ignored; /* labels of messages to leave out, with their replies */
} DiffOptions;

/* Prints the comparison. A change of latency alone is no difference. */
bool diff_run(Input *old, Input *new, const DiffOptions *options, bool *differs, Failure *failure);

/* The same, but it goes to `page`. */
bool diff_describe(Input *old, Input *new, const DiffOptions *options, Page *page, bool *differs,
                   Failure *failure);
