/* Which headers a proxy passes on. A `fields` here is a list of names and values, as in the head of
 * an HttpPart. */
#pragma once

#include "base/buf.h"
#include "tap/endpoint.h"

typedef struct {
  const char *name, *value;
} Header;

/* Returns false for lack of memory. `text` gets a NUL. */
bool headers_add_string(Buf *head, const char *text);

/* Takes the next header off `fields`. False when there is none. */
bool headers_next(Str *fields, Header *header);

bool header_is(Header header, const char *name);

/* The value of the first header of that name, or NULL. */
const char *headers_find(Str fields, const char *name);

/* Whether a header describes one connection or frames one body (RFC 9110, section 7.6.1), and so
 * ends at the proxy. `fields` are those of its message. */
bool header_is_hop_by_hop(Header header, Str fields);

/* Whether a Host header names the proxy itself: by a name for loopback, by the name in --listen, or
 * by the address to which the client on `fd` has connected. The port does not count, so that it can
 * be forwarded. */
bool host_names_proxy(const char *host, const Endpoint *listen, int fd);
