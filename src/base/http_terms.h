/* What the packs say, in their `http` lines, about how their protocols use HTTP. The reader goes by
 * this to sort exchanges into connections, which it must do before any protocol is detected. */
#pragma once

#include "base/str.h"
#include "base/vec.h"

typedef enum {
  HTTP_MESSAGE,  /* `name` is a member that each message has */
  HTTP_SESSION,  /* `name` is the header that names a session, in lower case */
  HTTP_OPENING,  /* a message whose member `name` is the string `value` starts a connection */
  HTTP_ENDPOINT, /* an SSE event of the type `name` gives the URL for its connection's requests */
} HttpRole;

typedef struct {
  HttpRole role;
  Str name, value;
} HttpTerm;

typedef VEC(HttpTerm) HttpTerms;
