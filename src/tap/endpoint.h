/* What --listen and --connect name: a Unix socket's path, or SCHEME://HOST:PORT. */
#pragma once

#include "base/failure.h"

typedef enum { ENDPOINT_UNIX, ENDPOINT_TCP, ENDPOINT_HTTP, ENDPOINT_HTTPS } EndpointKind;

typedef struct {
  const char *text; /* as the user wrote it; for a Unix socket, its path */
  EndpointKind kind;
  char host[256]; /* an IPv6 address has no brackets here */
  unsigned port;
} Endpoint;

/* Fills in the rest from `text`. `flag` is for the message. A missing host is 127.0.0.1, and a
 * missing port is the scheme's usual one. */
bool endpoint_parse(Endpoint *endpoint, const char *flag, Failure *failure);

static inline bool endpoint_is_http(const Endpoint *endpoint) {
  return endpoint->kind == ENDPOINT_HTTP || endpoint->kind == ENDPOINT_HTTPS;
}

/* Whether it is a path that looks like HOST:PORT. */
bool endpoint_lacks_scheme(const Endpoint *endpoint);

/* What a trace's header calls the program there: a socket's name or the scheme, never a host. */
const char *endpoint_program(const Endpoint *endpoint);

typedef struct {
  char text[300];
} EndpointUrl;

/* SCHEME://HOST:PORT, for any endpoint but a Unix socket. */
EndpointUrl endpoint_url(const Endpoint *endpoint);
