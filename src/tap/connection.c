#include "tap/connection.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/mem.h"
#include "tap/guard.h"
#include "tap/tcp_socket.h"
#include "tap/unix_socket.h"
#include "tap/warn.h"

static void stop_receiving(int fd) {
  shutdown(fd, SHUT_RD);
}

static void stop_sending(int fd) {
  shutdown(fd, SHUT_WR);
}

static void open_trace(void *context) {
  Connection *connection = context;
  const TapOptions *options = connection->proxy->options;
  if (journal_state(&connection->proxy->recorder.journal) == JOURNAL_OPEN &&
      trace_file_open(&connection->file, options->output, options->writer.program))
    trace_file_announce(&connection->file);
}

static bool start_session(Connection *connection, int onward) {
  Side connector = connection->proxy->route->connector;
  const Channel channels[] = {
      {{connector, connection->accepted, onward}, stop_receiving, stop_sending},
      {{side_peer(connector), onward, connection->accepted}, stop_receiving, stop_sending},
  };
  return session_start(&connection->session, channels, COUNT_OF(channels),
                       &connection->proxy->recorder, connection->log);
}

static void start_closing(Session *session) {
  session_drain(session, 0);
  session_limit_waiting(session);
}

static void relay(Connection *connection, int onward) {
  Proxy *proxy = connection->proxy;
  Session *session = &connection->session;
  if (!start_session(connection, onward)) {
    tap_say("error: cannot relay a connection: %s", strerror(errno));
    start_closing(session);
  }
  session_set_ending(session, (TapEvent){TAP_CLOSE});
  for (int stop_fd = proxy->stop_fd; !session_is_over(session);) {
    if (session_step(session, stop_fd)) {
      stop_fd = -1;
      session_note_signal(session, proxy->stop_signal);
      start_closing(session);
    }
  }
}

/* On -1, the error has been printed. */
static int connect_onward(const Endpoint *target) {
  const char *cause = NULL;
  int fd = target->kind == ENDPOINT_UNIX ? unix_socket_connect(target->text)
                                         : tcp_socket_connect(target, &cause);
  if (fd < 0)
    tap_say("error: cannot connect to %s: %s", target->text, cause ? cause : strerror(errno));
  return fd;
}

static void serve(void *context) {
  Connection *connection = context;
  const Endpoint *target = &connection->proxy->route->connect;
  int onward = connect_onward(target);
  if (onward >= 0) {
    /* Without a trace, the traffic still goes through. */
    if (!guard_run(open_trace, connection))
      tap_say_not_recording(target->text, "out of memory");
    connection->log = recorder_begin(&connection->proxy->recorder, &connection->file);
    connection->is_relaying = true;
    relay(connection, onward);
    trace_file_close(&connection->file);
    close(onward);
  }
  close(connection->accepted);
}

Connection *connection_start(Proxy *proxy, int accepted) {
  Connection *connection = malloc(sizeof *connection);
  if (!connection)
    return NULL;
  *connection = (Connection){.proxy = proxy, .accepted = accepted, .file.fd = -1};
  if (worker_start(&connection->worker, serve, connection, proxy->wake_fd))
    return connection;
  int cause = errno;
  free(connection);
  errno = cause;
  return NULL;
}
