/* Searches one connection's items for secrets, and fires the event `secret` for each. */
#pragma once

#include "engine/ledger.h"
#include "secrets/stream.h"

typedef struct {
  bool is_heard; /* an enabled rule handles the event */
  StreamScanner streams;
  Buf key;
} SecretEvents;

void secret_events_init(SecretEvents *events, const Program *program, const Ledger *ledger);

/* For the item that the machine has entered. */
void secret_events_fire(SecretEvents *events, Machine *machine);

/* For the secrets with which a stream ends. The machine must have entered some item. */
void secret_events_finish(SecretEvents *events, Machine *machine);

/* Completes the result's stream masks, if they are wanted. */
void secret_events_free(SecretEvents *events);
