/* One request on its way through the proxy, and its response on the way back. */
#pragma once

#include <microhttpd.h>
#include <stdatomic.h>

#include "http/upstream.h"
#include "tap/journal.h"

/* What all requests share. */
typedef struct {
  const Route *route;
  TraceLog log;
  _Atomic uint64_t exchanges; /* so far */
  atomic_bool is_stopping;    /* the trace is ending, so nothing more may be passed on */
  atomic_bool is_failing;     /* the user has been told that the server does not answer */
} HttpProxy;

typedef struct Request Request;

/* `target` is as the client wrote it. NULL for lack of memory. */
Request *request_new(HttpProxy *proxy, const char *target);

/* Each of these returns false to have the client's connection closed. */

/* The head has come. `upstream` is the connection's own, or NULL if none could be made. */
bool request_begin(Request *request, struct MHD_Connection *connection, const char *method,
                   Upstream *upstream);
bool request_add_body(Request *request, Str piece);

/* The body is complete. Waits for the response's head, and has libmicrohttpd send it. */
bool request_respond(Request *request);

/* libmicrohttpd is done with it: it has sent the whole response, or the connection is closing. */
void request_end(Request *request, bool is_answered);
