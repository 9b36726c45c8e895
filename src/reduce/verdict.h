/* Checks a text, and says whether a cut has kept the fault.
 *
 * A rule id is not enough for that: dropping a request makes its reply unmatched, whatever else was
 * wrong. So the finding has to be at the same record and value, blame the same side, cite the same
 * records, and say the same but for its numbers. Any other error or warning has to be one that was
 * there before the cut, at the same record. */
#pragma once

#include "reduce/draft.h"

typedef struct {
  CheckResult check;
  const Finding *fault;     /* the one that is to be kept */
  VEC(uint64_t) lines_read; /* by Finding.serial: how far the check was when it raised that one */
  uint64_t bytes_checked;
} DraftVerdict;

/* Checks all of `text`. Choosing the fault is left to the caller. */
void verdict_open(DraftVerdict *verdict, const Input *input, Str text);

/* The same for the text of a cut, giving up as soon as it is clear that the cut will not do. */
bool verdict_follows(DraftVerdict *verdict, const Input *input, Str text,
                     const LineNumbers *origins, const DraftVerdict *before, bool allows_new_notes);

/* Free it whatever the outcome. */
void verdict_free(DraftVerdict *verdict);

/* The line that brought the fault to light. That is the last one if it was the end that did. */
uint64_t verdict_revealing_line(const DraftVerdict *verdict);

static inline bool verdict_is_other(const DraftVerdict *verdict, const Finding *finding) {
  return finding != verdict->fault && finding->severity > SEVERITY_NOTE;
}

/* How many errors and warnings there are besides the fault. */
uint64_t verdict_count_others(const DraftVerdict *verdict);
