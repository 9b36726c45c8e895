#include "tap/relay.h"

#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "tap/signals.h"
#include "tap/warn.h"

#define STALL_TIME MILLISECONDS(100)

#define READ_BYTES ((size_t)64 << 10)

enum { FOREGROUND_POLL_MS = 100 };

typedef enum { RELAY_GOES_ON, RELAY_EOF, RELAY_BROKEN, RELAY_STOPPED } RelayStatus;

static size_t unread_bytes(int fd) {
  int count;
  return ioctl(fd, FIONREAD, &count) == 0 && count > 0 ? (size_t)count : 0;
}

static RelayStatus check_command(Relay *relay) {
  RelayCommand command = relay->command;
  if (command != RELAY_DRAIN)
    return command == RELAY_GO_ON  ? RELAY_GOES_ON
           : command == RELAY_STOP ? RELAY_STOPPED
                                   : RELAY_BROKEN;
  /* Counted between reads, when each byte is either in the source or in `bytes_read`. */
  if (!relay->is_draining)
    relay->bytes_to_drain = relay->bytes_read + unread_bytes(relay->source);
  relay->is_draining = true;
  bool is_drained =
      relay->bytes_delivered >= relay->bytes_to_drain && clock_now() >= relay->drain_until;
  return is_drained ? RELAY_STOPPED : RELAY_GOES_ON;
}

/* After a failed call: whether to try again. The descriptor may be the caller's, and non-blocking.
 */
static bool await_retry(int fd, short events) {
  if (errno != EAGAIN)
    return errno == EINTR;
  poll(&(struct pollfd){.fd = fd, .events = events}, 1, -1);
  return true;
}

static RelayStatus write_once(Relay *relay, Str *bytes) {
  ssize_t written = write(relay->sink, bytes->data, bytes->size);
  if (written >= 0) {
    *bytes = str_after(*bytes, (size_t)written);
    relay->bytes_delivered += (size_t)written;
    worker_note_progress(&relay->worker);
  } else if (!await_retry(relay->sink, POLLOUT)) {
    /* The sender will see a broken pipe, which does not tell of a full disk. */
    if (errno != EPIPE && errno != ECONNRESET)
      tap_say("warning: cannot pass on the %s's bytes: %s", side_name(relay->side),
              strerror(errno));
    return RELAY_BROKEN;
  }
  return bytes->size ? check_command(relay) : RELAY_GOES_ON;
}

static RelayStatus deliver(Relay *relay, Str bytes) {
  int64_t start = clock_now();
  RelayStatus flow = RELAY_GOES_ON;
  while (bytes.size && flow == RELAY_GOES_ON)
    flow = write_once(relay, &bytes);
  int64_t blocked = clock_now() - start;
  if (blocked >= STALL_TIME)
    journal_add_event(relay->log, (TapEvent){TAP_STALL, relay->side, blocked});
  return flow;
}

/* As read(), and logs what came. */
static ssize_t read_and_log(Relay *relay, char *buffer, size_t size) {
  ssize_t got = read(relay->source, buffer, size);
  if (got > 0) {
    relay->bytes_read += (size_t)got;
    journal_add_bytes(relay->log, relay->side, (Str){buffer, (size_t)got});
  }
  return got;
}

/* In a background job, reading the terminal fails. The backend may never want that input, so we
 * wait for the foreground where a plain reader would have been stopped. */
static bool await_foreground(int fd) {
  if (errno != EIO || tcgetsid(fd) != getsid(0))
    return false;
  poll(NULL, 0, FOREGROUND_POLL_MS);
  return true;
}

static RelayStatus pass_on(Relay *relay, char *buffer) {
  ssize_t got = read_and_log(relay, buffer, READ_BYTES);
  if (got == 0 ||
      (got < 0 && !await_retry(relay->source, POLLIN) && !await_foreground(relay->source)))
    return RELAY_EOF;
  RelayStatus flow = got > 0 ? deliver(relay, (Str){buffer, (size_t)got}) : RELAY_GOES_ON;
  return flow == RELAY_GOES_ON ? check_command(relay) : flow;
}

/* What was sent belongs in the trace, even though it will not arrive. */
static void log_undelivered(Relay *relay, char *buffer) {
  size_t left = unread_bytes(relay->source);
  while (left) {
    ssize_t got = read_and_log(relay, buffer, MIN_OF(left, READ_BYTES));
    if (got > 0)
      left -= (size_t)got;
    else if (got == 0 || errno != EINTR)
      return;
  }
}

static bool is_at_eof(int fd) {
  return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 0) > 0 && unread_bytes(fd) == 0;
}

static void run(void *context) {
  Relay *relay = context;
  char buffer[READ_BYTES];
  RelayStatus flow = RELAY_GOES_ON;
  while (flow == RELAY_GOES_ON)
    flow = pass_on(relay, buffer);
  if (flow != RELAY_EOF && !relay->is_source_shared) {
    log_undelivered(relay, buffer);
    /* A receiver that leaves after the last byte breaks nothing. */
    if (relay->bytes_delivered == relay->bytes_read && is_at_eof(relay->source))
      flow = RELAY_EOF;
  }
  if (flow == RELAY_EOF || (flow == RELAY_BROKEN && relay->logs_break))
    journal_add_event(relay->log,
                      (TapEvent){flow == RELAY_EOF ? TAP_EOF : TAP_BROKEN, relay->side});
}

bool relay_start(Relay *relay, int wake_fd) {
  return worker_start(&relay->worker, run, relay, wake_fd);
}

void relay_command(Relay *relay, RelayCommand command) {
  if (command > relay->command)
    relay->command = command;
}

bool relay_interrupt(Relay *relay) {
  if (!relay->worker.is_running || relay->command == RELAY_GO_ON)
    return false;
  signals_interrupt(relay->worker.thread);
  return true;
}
