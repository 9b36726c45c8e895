#include "http/client_watch.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

/* A closed socket and a half-closed one look alike until they are sent something, which the first
 * answers with a reset. A byte of urgent data does that without entering the client's stream. */
static void provoke_reset(int fd) {
  send(fd, "", 1, MSG_OOB | MSG_DONTWAIT | MSG_NOSIGNAL);
}

bool client_has_gone(ClientWatch *watch) {
  struct pollfd client = {watch->fd, watch->watches_input ? POLLIN : 0};
  if (poll(&client, 1, 0) <= 0)
    return false;
  if (client.revents & (POLLERR | POLLHUP))
    return true;
  char byte;
  ssize_t size = recv(watch->fd, &byte, 1, MSG_PEEK | MSG_DONTWAIT);
  if (size < 0)
    return errno != EAGAIN && errno != EINTR;
  watch->watches_input = false;
  if (size == 0 && !watch->has_stream)
    provoke_reset(watch->fd);
  return size == 0 && watch->has_stream;
}
