/* One direction: a thread that reads, logs and writes on, with plain blocking calls. */
#pragma once

#include "tap/journal.h"
#include "tap/worker.h"

/* Each overrides those before it. */
typedef enum {
  RELAY_GO_ON,
  RELAY_DRAIN, /* deliver what the source holds now, and whatever follows until `drain_until` */
  RELAY_STOP,
  RELAY_BREAK, /* stop, because the receiver has gone */
} RelayOrder;

typedef struct {
  Side side;
  int source, sink;
  /* The source is not ours alone, so what cannot be delivered is left in it. */
  bool is_source_shared;
  /* Record it when the receiver leaves first: that explains a sender's death by SIGPIPE. */
  bool logs_break;
  Journal *journal;
  Worker worker;
  _Atomic RelayOrder order;
  _Atomic int64_t drain_until;

  /* For the thread alone. */
  bool is_draining;
  uint64_t taken, delivered, owed;
} Relay;

/* See worker_start. The relay closes nothing. */
bool relay_start(Relay *relay, int bell);

/* A blocked relay may miss an order: call relay_remind every few milliseconds until it is done. */
void relay_order(Relay *relay, RelayOrder order);

/* Returns whether the relay is running under an order. */
bool relay_remind(Relay *relay);
