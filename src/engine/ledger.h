/* The books of one check: which findings are wanted, those that were kept, and those that are held
 * at the end until it is known whether one finding explains them all. */
#pragma once

#include "engine/check.h"
#include "engine/machine.h"
#include "engine/stderr_tail.h"

struct Ledger {
  const CheckOptions *options;
  CheckResult *result;
  const InputFacts *facts;
  RuleSetting *settings; /* by Rule.index */
  bool is_captured[SIDE_STDERR + 1];
  uint64_t frames_from[SIDE_STDERR + 1];
  StderrTail stderr_tail;
  uint64_t errors_raised;

  Describer *describer;
  char *masked; /* the text of the item in hand, secrets masked; NULL until it is needed */
  size_t focus; /* where in the item's `text` an excerpt should look */
  size_t focus_size;

  bool is_ending;
  bool is_holding;
  size_t first_held, held_count; /* among the result's findings */
  uint64_t left_open;            /* errors and warnings raised while holding, wanted or not */
  RuleTally *tallies_before_holding;
};

void ledger_init(Ledger *ledger, const CheckOptions *options, CheckResult *result,
                 const InputFacts *facts);

/* Sorts the findings, and frees all but the result. */
void ledger_close(Ledger *ledger);

/* Counts a finding, and says whether it is wanted in full. May change `severity`. */
bool ledger_admit(Ledger *ledger, const Rule *rule, Severity *severity, Side side);

/* `finding` points only into the result's arena. */
void ledger_add(Ledger *ledger, const Finding *finding);

void ledger_start_holding(Ledger *ledger);
void ledger_stop_holding(Ledger *ledger);

/* Withdraws the held findings, and lists them as related to `finding` unless that is NULL. */
void ledger_absorb(Ledger *ledger, Finding *finding);

/* Lets the findings that are still held stand. */
void ledger_release(Ledger *ledger);

/* The current frame's text, or else the item's `text`, with secrets masked. */
Str ledger_masked_text(Machine *machine);

/* A copy of a node of the current frame that reads from that text. */
const JsonNode *ledger_masked(Machine *machine, const JsonNode *node);
