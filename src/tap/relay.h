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
} RelayCommand;

typedef struct {
  Side side;
  int source, sink;
  /* The source is not ours alone, so what cannot be delivered is left in it. */
  bool is_source_shared;
  /* Record it when the receiver leaves first: that explains a sender's death by SIGPIPE. */
  bool logs_break;
  TraceLog log;
  Worker worker;
  _Atomic RelayCommand command;
  _Atomic int64_t drain_until;

  /* For the thread alone. */
  bool is_draining;
  uint64_t bytes_read, bytes_delivered, bytes_to_drain;
} Relay;

/* See worker_start. The relay closes nothing. */
bool relay_start(Relay *relay, int wake_fd);

/* A blocked relay may miss a command: call relay_interrupt every few milliseconds until it is done.
 */
void relay_command(Relay *relay, RelayCommand command);

/* Interrupts a relay that has a command to act on. Returns whether it has one. */
bool relay_interrupt(Relay *relay);
