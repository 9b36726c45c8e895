/* Notices that a client has gone while its request waits for the server. libmicrohttpd would only
 * learn that from a failed write, which on an idle stream never comes. */
#pragma once

#include <stdbool.h>

typedef struct {
  int fd;
  /* Whether input is worth waking for. It is not while a request's body or a further request is
   * waiting there, or once its end has been seen. An error or a hang-up always is. */
  bool watches_input;
  /* Closing is how a client ends a stream, so then the end of its input is enough. Before that, it
   * may have closed only its sending half, and still want the response. */
  bool has_stream;
} ClientWatch;

/* Never waits. */
bool client_has_gone(ClientWatch *watch);
