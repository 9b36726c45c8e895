/* The socket on which the tap takes connections, of either kind. */
#pragma once

#include <sys/stat.h>

#include "tap/tap.h"

typedef struct {
  int fd;            /* never blocks */
  Endpoint endpoint; /* with the port that it got */
  struct stat file;  /* of a Unix socket */
} Listener;

/* Listens at `route->listen`, unless the route could never work. On false, the error has been
 * printed. Call it before starting threads. */
bool listener_open(Listener *listener, const Route *route);

/* As accept(). */
int listener_accept(const Listener *listener);

/* Removes a Unix socket too, unless something else has taken its place. */
void listener_close(Listener *listener);
