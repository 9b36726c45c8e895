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

/* How long a process that the backend left behind may still be heard. */
#define GRANDCHILD_GRACE MILLISECONDS(500)

/* An EOF usually means that the backend is exiting, and a client may answer it by killing us or by
 * opening the trace. Holding it back this long lets our own exit deliver it, with the trace whole.
 */
#define EXIT_HEAD_START MILLISECONDS(50)

static Stream output_stream(Side side, int source, int sink) {
  return (Stream){
      {side, source, sink, .logs_break = true}, fd_release, fd_release, EXIT_HEAD_START};
}

static bool start_session(Session *session, const Child *child, TraceFile file,
                          const WriterOptions *options) {
  const Stream streams[] = {
      {{SIDE_CLIENT, STDIN_FILENO, child->pipes[0], .is_source_shared = true},
       fd_release,
       fd_release},
      output_stream(SIDE_BACKEND, child->pipes[1], STDOUT_FILENO),
      output_stream(SIDE_STDERR, child->pipes[2], STDERR_FILENO),
  };
  return session_start(session, streams, COUNT_OF(streams), file, options);
}

/* A signal that comes after the backend's end is not recorded: it would excuse a crash. */
static void take_signal(Session *session, Child *child, SignalNote note) {
  if (child->has_ended)
    return;
  if (note.number != SIGCHLD) {
    session_note_signal(session, note.number);
    child_forward(child, note);
    return;
  }
  child_poll(child);
  if (child->has_ended) {
    session_drain(session, GRANDCHILD_GRACE);
    session_set_ending(session, child->ending);
  }
}

static void supervise(Session *session, Child *child, int signal_fd) {
  bool is_asked_to_end = false;
  while (!session_is_over(session)) {
    session_step(session, signal_fd);
    for (SignalNote note; signals_next(&note);) {
      is_asked_to_end |= signal_asks_to_end(note.number);
      take_signal(session, child, note);
    }
    if (is_asked_to_end && child->has_ended)
      session_lose_patience(session);
  }
}

static int cannot_start(const Child *child) {
  int cause = errno;
  if (child->pid > 0)
    kill(child->pid, SIGKILL);
  tap_say("error: cannot start: %s", strerror(cause));
  return EXIT_TAP_FAILED;
}

int tap_command(const TapOptions *options, char *const *command) {
  /* Static, for the threads that a failed start or a stuck disk leaves running as we exit. */
  static Session session;
  Child child = {0};

  /* Opening a FIFO can wait, so signals are caught only after it. */
  TraceFile file;
  if (!trace_file_open(&file, options->output, options->writer.program))
    return EXIT_TAP_FAILED;
  int signal_fd = signals_catch();
  if (signal_fd < 0)
    return cannot_start(&child);
  trace_file_announce(&file);
  if (!child_start(&child, command))
    return cannot_start(&child);
  fd_close_inherited();
  if (!start_session(&session, &child, file, &options->writer))
    return cannot_start(&child);

  supervise(&session, &child, signal_fd);
  session_close(&session);
  if (child.ending.kind == TAP_KILLED)
    signals_die((int)child.ending.value);
  return (int)child.ending.value;
}
