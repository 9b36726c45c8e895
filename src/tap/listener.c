#include "tap/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tap/fd.h"
#include "tap/tcp_socket.h"
#include "tap/unix_socket.h"
#include "tap/warn.h"

static bool is_unix(const Endpoint *endpoint) {
  return endpoint->kind == ENDPOINT_UNIX;
}

static bool is_at(const Listener *listener, const Endpoint *target) {
  if (is_unix(&listener->endpoint) != is_unix(target))
    return false;
  if (!is_unix(target))
    return tcp_socket_listens_at(listener->fd, target);
  struct stat file;
  return stat(target->text, &file) == 0 && file.st_dev == listener->file.st_dev &&
         file.st_ino == listener->file.st_ino;
}

static int listen_at_path(Listener *listener, const char **cause) {
  int fd = unix_socket_listen(listener->endpoint.text);
  if (fd >= 0 && stat(listener->endpoint.text, &listener->file) == 0)
    return fd;
  *cause = errno == ENOTSOCK     ? "a file is there, and it is not a socket"
           : errno == EADDRINUSE ? "another program is listening there"
                                 : strerror(errno);
  return -1;
}

bool listener_open(Listener *listener, const Route *route) {
  if (is_unix(&route->connect) && !unix_socket_path_fits(route->connect.text)) {
    tap_say("error: cannot connect to %s: %s", route->connect.text, strerror(errno));
    return false;
  }
  *listener = (Listener){.endpoint = route->listen};
  const char *cause = NULL;
  listener->fd = is_unix(&route->listen) ? listen_at_path(listener, &cause)
                                         : tcp_socket_listen(&listener->endpoint, &cause);
  if (listener->fd < 0) {
    tap_say("error: cannot listen on %s: %s", route->listen.text, cause);
    return false;
  }
  if (is_at(listener, &route->connect)) {
    tap_say("error: --listen and --connect name the same socket");
    listener_close(listener);
    return false;
  }
  fcntl(listener->fd, F_SETFL, O_NONBLOCK);
  if (!is_unix(&route->listen) && (!route->listen.port || isatty(STDERR_FILENO)))
    tap_say("listening on %s", endpoint_url(&listener->endpoint).text);
  return true;
}

int listener_accept(const Listener *listener) {
  int fd = fd_own(accept(listener->fd, NULL, NULL));
  if (fd >= 0 && !is_unix(&listener->endpoint))
    tcp_socket_send_promptly(fd);
  return fd;
}

void listener_close(Listener *listener) {
  if (is_unix(&listener->endpoint) && is_at(listener, &listener->endpoint))
    unlink(listener->endpoint.text);
  close(listener->fd);
}
