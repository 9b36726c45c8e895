/* One connection to the server, on which requests are made in turn. It is opened when it is needed,
 * and kept between requests. Only one thread at a time may use it. */
#pragma once

#include "base/buf.h"
#include "http/client_watch.h"
#include "tap/tap.h"

typedef struct Upstream Upstream;

enum { UPSTREAM_NO_BODY = -2, UPSTREAM_CHUNKED = -1 };

typedef struct {
  const char *method, *target;
  Str fields;          /* as the client sent them; see headers.h */
  bool keeps_host;     /* otherwise the server gets its own name as the Host */
  int64_t body_size;   /* or one of the two values above */
  ClientWatch *client; /* each wait ends when this has gone */

  /* Called as the response comes, with `context`. To return false ends the request. */
  bool (*on_head)(void *context, int status, Str fields);
  bool (*on_body)(void *context, Str bytes);
  void *context;
} UpstreamRequest;

typedef enum {
  UPSTREAM_BUSY,
  UPSTREAM_DONE,
  UPSTREAM_FAILED,    /* upstream_problem says why */
  UPSTREAM_ABANDONED, /* the client has gone */
} UpstreamState;

/* Call it once, before any thread. */
bool upstream_prepare(void);

/* NULL when memory or descriptors have run out. */
Upstream *upstream_new(const Route *route);
void upstream_free(Upstream *upstream);

/* Sends nothing yet. The request is borrowed until upstream_end. False for lack of memory. */
bool upstream_begin(Upstream *upstream, const UpstreamRequest *request);

/* Sends a piece of the body, and waits until the server has taken it. The last piece may be empty,
 * and for that it does not wait: it must last until the request is over. */
UpstreamState upstream_send(Upstream *upstream, Str piece, bool is_last);

/* Waits until there has been a call of `on_head` or `on_body`, or the request is over. */
UpstreamState upstream_receive(Upstream *upstream);

const char *upstream_problem(const Upstream *upstream);

/* Closes the connection, unless the request was done. May be called twice. */
void upstream_end(Upstream *upstream);
