/* One connection in socket mode, on a thread of its own: it connects onward, relays and records. */
#pragma once

#include "tap/session.h"
#include "tap/tap.h"

/* What all connections share. */
typedef struct {
  const TapOptions *options;
  const Route *route;
  Recorder recorder;
  int wake_fd;            /* wakes the main thread when a connection is done */
  int stop_fd;            /* readable for good once the tap is to end */
  atomic_int stop_signal; /* set before that */
} Proxy;

typedef struct Connection {
  struct Connection *next;
  Proxy *proxy;
  int accepted;
  Worker worker;
  atomic_bool is_relaying; /* before this, it has nothing to lose and may be waiting for good */
  TraceFile file;
  TraceLog log;
  Session session;
} Connection;

/* Takes over `accepted`, unless it fails: NULL, with the cause in errno. When the worker has been
 * collected, the caller frees the connection. */
Connection *connection_start(Proxy *proxy, int accepted);
