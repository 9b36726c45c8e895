/* The tap between sockets. */
#include "tap/tap.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/mem.h"
#include "tap/connection.h"
#include "tap/fd.h"
#include "tap/guard.h"
#include "tap/listener.h"
#include "tap/signals.h"
#include "tap/warn.h"

/* How long to leave the listener alone when descriptors have run out. */
enum { ACCEPT_PAUSE_MS = 200 };

typedef struct {
  Proxy proxy;
  Listener listener;
  Connection *connections;
  int signal_fd, done_wake[2], stop_pipe[2];
  bool is_accept_failing;
} Server;

static void accept_connection(Server *server) {
  int accepted = listener_accept(&server->listener);
  if (accepted < 0 && (errno == EAGAIN || errno == EINTR || errno == ECONNABORTED))
    return;
  Connection *connection = accepted < 0 ? NULL : connection_start(&server->proxy, accepted);
  if (connection) {
    connection->next = server->connections;
    server->connections = connection;
  } else if (!server->is_accept_failing) {
    tap_say("error: cannot accept a connection: %s", strerror(errno));
  }
  if (!connection && accepted >= 0)
    close(accepted);
  server->is_accept_failing = !connection;
}

/* Returns whether any connection is still relaying. */
static bool collect_connections(Server *server) {
  fd_drain_wake_pipe(server->done_wake[PIPE_READ]);
  bool is_any_relaying = false;
  for (Connection **link = &server->connections; *link;) {
    Connection *connection = *link;
    if (worker_collect(&connection->worker) &&
        (!connection->is_relaying || session_close(&connection->session))) {
      *link = connection->next;
      free(connection);
    } else {
      is_any_relaying |= connection->worker.is_running && connection->is_relaying;
      link = &connection->next;
    }
  }
  return is_any_relaying;
}

static int serve_until_signal(Server *server) {
  int number;
  while (!(number = signals_next_stop())) {
    bool is_paused = server->is_accept_failing;
    struct pollfd watched[] = {{is_paused ? -1 : server->listener.fd, POLLIN},
                               {server->signal_fd, POLLIN},
                               {server->done_wake[PIPE_READ], POLLIN}};
    poll(watched, COUNT_OF(watched), is_paused ? ACCEPT_PAUSE_MS : -1);
    collect_connections(server);
    if (is_paused || watched[0].revents)
      accept_connection(server);
  }
  return number;
}

int tap_sockets(const TapOptions *options, const Route *route) {
  /* Static, for the connections that are still running as we exit. */
  static Server server;
  server.proxy = (Proxy){options, route};
  Recorder *recorder = &server.proxy.recorder;
  if (!trace_file_prepare(options->output))
    return EXIT_TAP_FAILED;
  /* Each connection takes five descriptors, and no backend is started that could inherit this. */
  fd_raise_limit();
  recorder_start(recorder, &options->writer);
  server.signal_fd = signals_catch();
  if (server.signal_fd < 0 || !fd_wake_pipe(server.done_wake) || !fd_pipe(server.stop_pipe)) {
    tap_say("error: cannot start: %s", strerror(errno));
    return EXIT_TAP_FAILED;
  }
  server.proxy.wake_fd = server.done_wake[PIPE_WRITE];
  server.proxy.stop_fd = server.stop_pipe[PIPE_READ];
  if (!listener_open(&server.listener, route))
    return EXIT_TAP_FAILED;
  recorder_watch(recorder);

  server.proxy.stop_signal = serve_until_signal(&server);
  listener_close(&server.listener);
  close(server.stop_pipe[PIPE_WRITE]);
  while (collect_connections(&server))
    poll(&(struct pollfd){server.done_wake[PIPE_READ], POLLIN}, 1, -1);
  recorder_close(recorder, 0);
  recorder_wait(recorder, server.signal_fd, true);
  signals_die(server.proxy.stop_signal);
}
