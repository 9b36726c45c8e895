/* One program running over one input: turns each item into the events that packs handle. */
#pragma once

#include "engine/ledger.h"

typedef struct {
  Machine machine;
  Ledger ledger;
  bool looks_for_secrets;
} Run;

/* `result->program` is the one to run. A Run must stay where it is. */
void run_init(Run *run, const CheckOptions *options, CheckResult *result, const InputFacts *facts);

/* Notes the side of an item that is still to come, for `captured`. */
void run_foresee(Run *run, Item *item);

/* Gives a bare frame its side. Returns the limit that was passed, or NULL. */
const char *run_item(Run *run, Item *item);
const char *run_end(Run *run);

void run_close(Run *run);
