/* Starting and stopping the proxy, and the callbacks that libmicrohttpd makes for it. */
#include "http/http.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/limits.h"
#include "http/decoder.h"
#include "http/request.h"
#include "tap/fd.h"
#include "tap/guard.h"
#include "tap/listener.h"
#include "tap/recorder.h"
#include "tap/signals.h"
#include "tap/warn.h"

/* libmicrohttpd reads a request's head into half of a connection's memory. */
#define CONNECTION_BYTES (2 * LIMIT_HTTP_HEAD_BYTES)
#define STACK_BYTES MIB

/* For one of a client's connections. */
typedef struct {
  Upstream *upstream; /* made for its first request */
  bool is_in_request; /* that has had request_begin */
} ClientConnection;

static void on_connection(UNUSED void *proxy, UNUSED struct MHD_Connection *connection,
                          void **context, enum MHD_ConnectionNotificationCode event) {
  ClientConnection *client = *context;
  if (event == MHD_CONNECTION_NOTIFY_STARTED) {
    *context = calloc(1, sizeof *client);
  } else if (client) {
    upstream_free(client->upstream);
    free(client);
  }
}

static ClientConnection *client_of(struct MHD_Connection *connection) {
  return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

/* Only this callback sees the target before its escapes are undone and its query is taken off. */
static void *on_target(void *proxy, const char *target, UNUSED struct MHD_Connection *connection) {
  return request_new(proxy, target);
}

/* Called for a request's head, for each piece of its body, and once more at its end. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  UNUSED const char *path, const char *method,
                                  UNUSED const char *version, const char *piece, size_t *piece_size,
                                  void **request) {
  const HttpProxy *proxy = context;
  ClientConnection *client = client_of(connection);
  if (!client || !*request)
    return MHD_NO;
  bool goes_on;
  if (!client->is_in_request) {
    client->is_in_request = true;
    if (!client->upstream)
      client->upstream = upstream_new(proxy->route);
    goes_on = request_begin(*request, connection, method, client->upstream);
  } else if (*piece_size) {
    goes_on = request_add_body(*request, (Str){piece, *piece_size});
    *piece_size = 0;
  } else {
    goes_on = request_respond(*request);
  }
  return goes_on ? MHD_YES : MHD_NO;
}

static void on_completed(UNUSED void *proxy, struct MHD_Connection *connection, void **request,
                         enum MHD_RequestTerminationCode cause) {
  if (!*request)
    return;
  request_end(*request, cause == MHD_REQUEST_TERMINATED_COMPLETED_OK);
  *request = NULL;
  ClientConnection *client = client_of(connection);
  if (client)
    client->is_in_request = false;
}

/* There is no time limit on a client: a stream may be silent, or a debugger may hold its reader. */
static bool start_serving(HttpProxy *proxy, int listener) {
  unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC |
                   MHD_USE_SUPPRESS_DATE_NO_CLOCK;
  /* clang-format off */
  return MHD_start_daemon(flags, 0, NULL, NULL, on_request, proxy,
                          MHD_OPTION_LISTEN_SOCKET, listener,
                          MHD_OPTION_CONNECTION_LIMIT, (unsigned)LIMIT_HTTP_CLIENTS,
                          MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES,
                          MHD_OPTION_THREAD_STACK_SIZE, STACK_BYTES,
                          MHD_OPTION_NOTIFY_CONNECTION, on_connection, proxy,
                          MHD_OPTION_URI_LOG_CALLBACK, on_target, proxy,
                          MHD_OPTION_NOTIFY_COMPLETED, on_completed, proxy,
                          MHD_OPTION_END);
  /* clang-format on */
}

static bool can_read_authorities(const Route *route) {
  if (route->connect.kind != ENDPOINT_HTTPS || !route->ca_file || access(route->ca_file, R_OK) == 0)
    return true;
  tap_say("error: cannot read the certificates in %s: %s", route->ca_file, strerror(errno));
  return false;
}

static int wait_for_stop(int signal_fd) {
  int number;
  while (!(number = signals_next_stop()))
    poll(&(struct pollfd){signal_fd, POLLIN}, 1, -1);
  return number;
}

int tap_http(const TapOptions *options, const Route *route) {
  /* Static, for the threads that are still running as we exit. */
  static Recorder recorder;
  static HttpProxy proxy;
  static TraceFile file;
  if (!can_read_authorities(route) || !trace_file_prepare(options->output))
    return EXIT_TAP_FAILED;
  fd_raise_limit();
  WriterOptions writer = options->writer;
  writer.http_decoder = &http_decoder;
  recorder_start(&recorder, &writer);
  int signal_fd = signals_catch();
  if (signal_fd < 0 || !upstream_prepare()) {
    tap_say("error: cannot start: %s", signal_fd < 0 ? strerror(errno) : "libcurl has failed");
    return EXIT_TAP_FAILED;
  }
  Listener listener;
  if (!listener_open(&listener, route) || !trace_file_open(&file, options->output, writer.program))
    return EXIT_TAP_FAILED;
  trace_file_announce(&file);
  recorder_watch(&recorder);
  proxy.route = route;
  proxy.log = recorder_begin(&recorder, &file);
  if (!start_serving(&proxy, listener.fd)) {
    tap_say("error: cannot start: libmicrohttpd has failed");
    return EXIT_TAP_FAILED;
  }

  int number = wait_for_stop(signal_fd);
  /* The recorder finishes the open exchanges, and our exit closes their sockets. */
  proxy.is_stopping = true;
  journal_add_event(proxy.log, (TapEvent){.kind = TAP_SIGNAL, .value = number});
  journal_add_event(proxy.log, (TapEvent){TAP_CLOSE});
  recorder_close(&recorder, 0);
  recorder_wait(&recorder, signal_fd, true);
  signals_die(number);
}
