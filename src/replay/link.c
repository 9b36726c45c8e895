#include "replay/link.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#include "base/limits.h"
#include "base/mem.h"
#include "view/output.h"

extern char **environ; /* NOLINT(readability-redundant-declaration): macOS declares it nowhere */

enum { READ_SIZE = 64 * 1024, READ_END_OF_PIPE = 0, WRITE_END_OF_PIPE = 1 };

static Outbox shared_outbox(int fd) {
  return (Outbox){fd, isatty(fd), PIPE_BUF};
}

void link_to_client(Link *link) {
  signal(SIGPIPE, SIG_IGN);
  *link = (Link){.in = STDIN_FILENO,
                 .child_errors = -1,
                 .out = shared_outbox(STDOUT_FILENO),
                 .errors = shared_outbox(STDERR_FILENO)};
}

static int open_pipe(int ends[2]) {
  bool is_open = pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
                 fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
  return is_open ? 0 : errno;
}

static int spawn(pid_t *child, char *const *command, int input, int output, int errors) {
  posix_spawn_file_actions_t actions;
  int error = posix_spawn_file_actions_init(&actions);
  if (error)
    return error;
  error = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  if (!error)
    error = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  if (!error && errors >= 0)
    error = posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
  if (!error)
    error = posix_spawnp(child, command[0], &actions, NULL, command, environ);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

static void close_if_open(int fd) {
  if (fd >= 0)
    close(fd);
}

bool link_to_command(Link *link, char *const *command, bool keeps_errors, Failure *failure) {
  int input[] = {-1, -1};
  int output[] = {-1, -1};
  int errors[] = {-1, -1};
  pid_t child = 0;
  signal(SIGPIPE, SIG_DFL); /* the child inherits this */
  signal(SIGCHLD, SIG_DFL); /* were it ignored, the child's status would be thrown away */
  int error = open_pipe(input);
  if (!error)
    error = open_pipe(output);
  if (!error && keeps_errors)
    error = open_pipe(errors);
  if (!error && fcntl(input[WRITE_END_OF_PIPE], F_SETFL, O_NONBLOCK) != 0)
    error = errno;
  if (!error)
    error = spawn(&child, command, input[READ_END_OF_PIPE], output[WRITE_END_OF_PIPE],
                  errors[WRITE_END_OF_PIPE]);
  close_if_open(errors[WRITE_END_OF_PIPE]);
  close_if_open(input[READ_END_OF_PIPE]);
  close_if_open(output[WRITE_END_OF_PIPE]);
  signal(SIGPIPE, SIG_IGN);

  *link = (Link){.in = output[READ_END_OF_PIPE],
                 .child_errors = errors[READ_END_OF_PIPE],
                 .out = {.fd = input[WRITE_END_OF_PIPE], .write_size = MIB},
                 .errors = shared_outbox(STDERR_FILENO),
                 .child = error ? 0 : child};
  return !error || fail(failure, "cannot run %s: %s", command[0], strerror(error));
}

void link_free(Link *link) {
  /* Standard descriptors stay open until we exit, so that the end and the status come together. */
  if (link->in > STDERR_FILENO)
    close(link->in);
  if (link->out.fd > STDERR_FILENO)
    close(link->out.fd);
  close_if_open(link->child_errors);
  buf_free(&link->errors_received);
  stream_free(&link->received);
  buf_free(&link->out.bytes);
  buf_free(&link->errors.bytes);
}

void outbox_add(Outbox *outbox, Str bytes) {
  if (outbox->fd >= 0)
    output_add_recorded(&outbox->bytes, bytes, outbox->is_terminal);
}

void outbox_close(Outbox *outbox) {
  close_if_open(outbox->fd);
  outbox->fd = -1;
  outbox->bytes.size = outbox->sent = 0;
}

/* A peer that no longer reads is no failure in itself: what it then leaves unsaid is. */
static bool send_some(Outbox *outbox) {
  Str rest = str_after(buf_str(&outbox->bytes), outbox->sent);
  ssize_t written = write(outbox->fd, rest.data, MIN_OF(rest.size, outbox->write_size));
  if (written < 0 && (errno == EPIPE || errno == ECONNRESET))
    outbox_close(outbox);
  else if (written < 0)
    return errno == EINTR || errno == EAGAIN;
  else
    outbox->sent += (size_t)written;
  if (outbox->sent == outbox->bytes.size)
    outbox->bytes.size = outbox->sent = 0;
  return true;
}

void link_stop_reading(Link *link) {
  close_if_open(link->in);
  link->in = -1;
}

static bool receive_some(Link *link, Failure *failure) {
  char bytes[READ_SIZE];
  ssize_t got = read(link->in, bytes, sizeof bytes);
  if (got < 0 && errno != ECONNRESET)
    return errno == EINTR || errno == EAGAIN ||
           fail(failure, "cannot read from the peer: %s", strerror(errno));
  if (got > 0)
    stream_add(&link->received, (Str){bytes, (size_t)got});
  else
    link_stop_reading(link);
  return true;
}

static void receive_errors(Link *link) {
  ssize_t got = read(link->child_errors, buf_reserve(&link->errors_received, READ_SIZE), READ_SIZE);
  if (got > 0) {
    link->errors_received.size += (size_t)got;
  } else if (got == 0 || errno != EINTR) {
    close(link->child_errors);
    link->child_errors = -1;
  }
}

static struct pollfd watch(const Outbox *outbox) {
  return (struct pollfd){.fd = outbox_is_empty(outbox) ? -1 : outbox->fd, .events = POLLOUT};
}

bool link_pump(Link *link, int milliseconds, bool *has_sent, Failure *failure) {
  struct pollfd watched[] = {
      watch(&link->errors), watch(&link->out), {link->in, POLLIN}, {link->child_errors, POLLIN}};
  *has_sent = false;
  if (poll(watched, COUNT_OF(watched), milliseconds) < 0)
    return errno == EINTR || fail(failure, "cannot wait for the peer: %s", strerror(errno));
  *has_sent = watched[0].revents || watched[1].revents;
  if (watched[0].revents && !send_some(&link->errors))
    outbox_close(&link->errors);
  if (watched[1].revents && !send_some(&link->out))
    return fail(failure, "cannot write to the peer: %s", strerror(errno));
  if (watched[3].revents)
    receive_errors(link);
  return !watched[2].revents || receive_some(link, failure);
}

bool link_child_has_ended(Link *link) {
  if (link->child && waitpid(link->child, &link->child_status, WNOHANG) != 0)
    link->child = 0;
  return link->child == 0;
}
