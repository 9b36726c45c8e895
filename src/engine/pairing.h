/* Joins replies to their requests, by the keys that a pack's marks give them. Each connection is
 * paired by itself, and only what is still open is kept. */
#pragma once

#include "engine/describe.h"

/* One request, and the reply that closed it. */
typedef struct {
  Side asker;
  Str label, about;        /* the request's */
  uint64_t request, reply; /* frame numbers; `reply` is 0 while the request is open */
  int64_t latency;         /* microseconds, or NO_TIME */
  Location request_start, reply_start;
} Exchange;

typedef struct {
  const Exchange *items;
  size_t count; /* more than 1 for a batch */
} Exchanges;

typedef struct Pairing Pairing;

/* Unless `is_causal` (see InputFacts), a reply that comes first waits for its request. */
Pairing *pairing_new(bool is_causal);
void pairing_free(Pairing *pairing);

/* Takes the next frame, and gives the exchanges that it completes, which last until the next call.
 * Of several open requests with one key, a reply closes the oldest. */
Exchanges pairing_add(Pairing *pairing, const Item *frame, Description description);

/* The requests that have no reply so far, oldest first. They last until the next call. */
Exchanges pairing_unanswered(Pairing *pairing);
