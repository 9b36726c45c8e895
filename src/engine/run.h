/* One program running over one connection: turns each item into the events that packs handle. */
#pragma once

#include "engine/ledger.h"
#include "engine/secret_events.h"

typedef struct {
  Machine *machine; /* shared with the other connections that speak the protocol */
  PackState packs;
  Ledger ledger;
  SecretEvents secrets;
} Run;

/* `options` must have a group. */
Run *run_new(const Protocol *protocol, const CheckOptions *options, CheckResult *result,
             const InputFacts *facts);
void run_free(Run *run);

/* Notes the side of an item that is still to come, for `captured`. */
void run_foresee(Run *run, const Item *item);

/* Gives a bare frame its side. `number` counts the input's items from 1. Returns the limit that was
 * passed, or NULL. */
const char *run_item(Run *run, Item *item, uint64_t number);

/* `last` is where the connection's last record starts. */
const char *run_end(Run *run, Ending ending, Location last);
