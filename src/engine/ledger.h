/* Files the findings of one connection in the result, and keeps what rules can ask about the
 * connection. Findings that are raised at its end are held until it is known whether a single one,
 * such as a crash, explains them all. */
#pragma once

#include "engine/check.h"
#include "engine/machine.h"
#include "engine/stderr_tail.h"

struct Ledger {
  const CheckOptions *options;
  CheckResult *result;
  const InputFacts *facts;
  RuleTally **tallies; /* by Rule.index */
  size_t rule_count;
  uint64_t item_number; /* of the latest item, within the input */
  bool is_captured[SIDE_STDERR + 1];
  uint64_t frames_from[SIDE_STDERR + 1];
  StderrTail stderr_tail;
  Str placeholder;  /* the first that a frame had for hidden values, or empty */
  bool has_overlap; /* see Flaw.starts_overlap */
  uint64_t errors_raised;

  Describer *describer;
  char *masked; /* the text of the item in hand, secrets masked; NULL until it is needed */
  size_t focus; /* where in the item's `text` an excerpt should look */
  size_t focus_size;
  Str label;                     /* of the frame in hand; `data` is NULL until it is needed */
  const JsonNode *measured_node; /* the latest of its values to have had a finding, or NULL */
  uint32_t measured_width;

  bool is_ending;
  Ending ending;
  bool is_holding;
  size_t first_held, held_count; /* among the result's findings */
  uint64_t left_open;            /* errors and warnings raised while holding, wanted or not */
  RuleTally *saved_tallies;      /* copies: from before holding, and then from after it */
};

/* Remembers what the flaw says about the rest of the connection. */
void ledger_note_flaw(Ledger *ledger, const Flaw *flaw);

/* Counts a finding, and says whether it is wanted in full. May change `severity`. */
bool ledger_admit(Ledger *ledger, const Rule *rule, Severity *severity, Side side);

/* Evidence at a location that state remembered, which may be in an earlier input. */
Related ledger_related(const Ledger *ledger, Location location, Str message);

/* `finding` points only into the result's arena. This fills in its connection and its numbers. */
void ledger_add(Ledger *ledger, Finding *finding);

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
