/* The tap on standard input, output and error. */
#include "tap/tap.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "tap/child.h"
#include "tap/fd.h"
#include "tap/guard.h"
#include "tap/session.h"
#include "tap/warn.h"

/* How long a process that the backend left behind may go on writing to the client. */
#define GRANDCHILD_GRACE MILLISECONDS(500)

/* An EOF usually means that the backend is exiting, and a client may answer it by killing us or by
 * opening the trace. Holding it back this long lets our own exit deliver it, with the trace whole.
 */
#define EXIT_HEAD_START MILLISECONDS(50)

static Channel output_channel(Side side, int source, int sink) {
  return (Channel){
      {side, source, sink, .logs_break = true}, fd_release, fd_release, EXIT_HEAD_START};
}

static bool start_session(Session *session, const Child *child, Recorder *recorder, TraceLog log) {
  const Channel channels[] = {
      {{SIDE_CLIENT, STDIN_FILENO, child->pipes[0], .is_source_shared = true},
       fd_release,
       fd_release},
      output_channel(SIDE_BACKEND, child->pipes[1], STDOUT_FILENO),
      output_channel(SIDE_STDERR, child->pipes[2], STDERR_FILENO),
  };
  return session_start(session, channels, COUNT_OF(channels), recorder, log);
}

/* A signal that comes after the backend's end is not recorded: it would excuse a crash. */
static void take_signal(Session *session, Child *child, CaughtSignal caught) {
  if (child->has_ended)
    return;
  if (caught.number != SIGCHLD) {
    session_note_signal(session, caught.number);
    child_forward(child, caught);
    return;
  }
  child_poll(child);
  if (child->has_ended) {
    session_drain(session, GRANDCHILD_GRACE);
    session_set_ending(session, child->ending);
  }
}

/* Returns whether a signal has asked the tap to end. */
static bool supervise(Session *session, Child *child, int signal_fd) {
  bool is_asked_to_end = false;
  while (!session_is_over(session)) {
    session_step(session, signal_fd);
    for (CaughtSignal caught; signals_next(&caught);) {
      is_asked_to_end |= signal_asks_to_end(caught.number);
      take_signal(session, child, caught);
    }
    if (is_asked_to_end && child->has_ended)
      session_limit_waiting(session);
  }
  return is_asked_to_end;
}

static int cannot_start(const Child *child, Recorder *recorder) {
  int cause = errno;
  recorder_close(recorder, 0); /* or our exit would be recorded as a kill */
  if (child->pid > 0)
    kill(child->pid, SIGKILL);
  tap_say("error: cannot start: %s", strerror(cause));
  return EXIT_TAP_FAILED;
}

int tap_command(const TapOptions *options, char *const *command) {
  /* Static, for the threads that a failed start or a stuck disk leaves running as we exit. */
  static Session session;
  static Recorder recorder;
  static TraceFile file;
  Child child = {0};

  recorder_start(&recorder, &options->writer);
  /* Opening a FIFO can wait, so signals are caught only after it. */
  if (!trace_file_open(&file, options->output, options->writer.program))
    return EXIT_TAP_FAILED;
  int signal_fd = signals_catch();
  if (signal_fd < 0)
    return cannot_start(&child, &recorder);
  trace_file_announce(&file);
  if (!child_start(&child, command))
    return cannot_start(&child, &recorder);
  fd_close_inherited();
  TraceLog log = recorder_begin(&recorder, &file);
  if (!start_session(&session, &child, &recorder, log))
    return cannot_start(&child, &recorder);
  /* Last, so that the traffic comes first when threads are scarce. */
  recorder_watch(&recorder);

  bool is_asked_to_end = supervise(&session, &child, signal_fd);
  if (!recorder_close(&recorder, EXIT_HEAD_START))
    fd_release(STDOUT_FILENO);
  recorder_wait(&recorder, signal_fd, is_asked_to_end);
  if (child.ending.kind == TAP_EXIT_SIGNAL)
    signals_die((int)child.ending.value);
  return (int)child.ending.value;
}
