#include "tap/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef HAVE_SYS_PRCTL_H
#include <sys/prctl.h>
#endif

#include "base/mem.h"
#include "base/recording_lock.h"
#include "tap/fd.h"
#include "tap/guard.h"
#include "tap/recorder_process.h"
#include "tap/signals.h"
#include "tap/unix_socket.h"
#include "tap/warn.h"

enum { TAP_END, RECORDER_END };

enum { PROGRESS_POLL_MS = 100 };

/* Leaves the process with nothing of the client's: the sockets take the place of 0, 1 and 2. */
static bool replace_descriptors(const int journal_sockets[2], const int file_sockets[2]) {
  if (dup2(file_sockets[RECORDER_END], STDIN_FILENO) < 0 ||
      dup2(journal_sockets[RECORDER_END], STDOUT_FILENO) < 0 ||
      dup2(journal_sockets[RECORDER_END], STDERR_FILENO) < 0)
    return false;
  for (int end = TAP_END; end <= RECORDER_END; end++) {
    close(journal_sockets[end]);
    close(file_sockets[end]);
  }
  fd_close_inherited();
  return true;
}

/* Runs in the tap's child, which forks again and exits. If it fails, the tap sees EOF. */
static _Noreturn void detach(Journal *journal, const int journal_sockets[2],
                             const int file_sockets[2], const WriterOptions *options) {
  /* A service manager or `pkill` signals every process. The recorder ends when the tap does. */
  signals_block_all();
  if (setsid() < 0 || !replace_descriptors(journal_sockets, file_sockets) || fork() != 0)
    _exit(0);
#ifdef HAVE_SYS_PRCTL_H
  prctl(PR_SET_NAME, "magi-recorder");
#endif
  journal->socket = STDOUT_FILENO;
  recorder_process_run(journal, STDIN_FILENO, options);
}

static bool start_process(Recorder *recorder, const WriterOptions *options) {
  int journal_sockets[2];
  int file_sockets[2];
  if (!journal_init(&recorder->journal) || !unix_socket_pair(SOCK_STREAM, journal_sockets) ||
      !unix_socket_pair(SOCK_DGRAM, file_sockets))
    return false;
  pid_t child = fork();
  if (child < 0)
    return false;
  if (child == 0)
    detach(&recorder->journal, journal_sockets, file_sockets, options);
  close(journal_sockets[RECORDER_END]);
  close(file_sockets[RECORDER_END]);
  recorder->journal.socket = journal_sockets[TAP_END];
  recorder->file_socket = file_sockets[TAP_END];
  /* No byte is passed on until the recorder is out of our process group and tree. */
  waitpid(child, NULL, 0);
  return true;
}

/* Leaves the traces cut. They would otherwise end in `killed`, which points at the client. */
static void on_crash(void *journal) {
  journal_close(journal);
}

void recorder_start(Recorder *recorder, const WriterOptions *options) {
  *recorder = (Recorder){.file_lock = PTHREAD_MUTEX_INITIALIZER};
  if (!start_process(recorder, options)) {
    tap_say("warning: cannot start the recorder: %s; nothing is recorded", strerror(errno));
    recorder->journal.memory = NULL;
  }
  signals_on_crash(on_crash, &recorder->journal);
}

static void monitor(void *context) {
  Journal *journal = context;
  char text[4096];
  for (ssize_t size; (size = read(journal->socket, text, sizeof text)) != 0;) {
    if (size > 0)
      tap_write_stderr((Str){text, (size_t)size});
    else if (errno != EINTR)
      break;
  }
  journal_abandon(journal, "the recorder process has died");
}

void recorder_watch(Recorder *recorder) {
  if (recorder->journal.memory &&
      (!fd_wake_pipe(recorder->wake) ||
       !worker_start(&recorder->monitor, monitor, &recorder->journal, recorder->wake[PIPE_WRITE])))
    journal_abandon(&recorder->journal, "no thread or descriptor is left for the recorder");
}

TraceLog recorder_begin(Recorder *recorder, const TraceFile *file) {
  TraceLog log = {&recorder->journal, -1};
  if (file->fd < 0 || journal_state(log.journal) != JOURNAL_OPEN)
    return log;
  recording_lock_take(file->fd);
  pthread_mutex_lock(&recorder->file_lock);
  if (unix_socket_send_fd(recorder->file_socket, file->fd, file->path)) {
    log.trace = file->fd; /* no other open trace has that number */
    journal_add_begin(log);
  } else if (errno != ECONNREFUSED && errno != ENOTCONN) { /* the monitor reports those */
    tap_say_not_recording(file->path, strerror(errno));
  }
  pthread_mutex_unlock(&recorder->file_lock);
  return log;
}

/* Returns whether the recorder is gone. A readable `other_fd` ends the wait early. */
static bool wait_for_exit(Recorder *recorder, int other_fd, int timeout_ms) {
  if (recorder->monitor.is_running) {
    struct pollfd watched[] = {{recorder->wake[PIPE_READ], POLLIN}, {other_fd, POLLIN}};
    poll(watched, COUNT_OF(watched), timeout_ms);
    worker_collect(&recorder->monitor);
  }
  return !recorder->monitor.is_running;
}

bool recorder_close(Recorder *recorder, int64_t timeout) {
  journal_close(&recorder->journal);
  return wait_for_exit(recorder, -1, (int)(timeout / MILLISECONDS(1)));
}

void recorder_give_up(Recorder *recorder) {
  recorder->is_given_up = true;
  journal_abandon(&recorder->journal, "the trace's file takes no more data");
}

void recorder_wait(Recorder *recorder, int signal_fd, bool is_asked_to_end) {
  ProgressWatch watch = {0};
  while (!recorder->is_given_up &&
         !wait_for_exit(recorder, signal_fd, is_asked_to_end ? PROGRESS_POLL_MS : -1)) {
    for (CaughtSignal caught; signals_next(&caught);)
      is_asked_to_end |= signal_asks_to_end(caught.number);
    if (is_asked_to_end && progress_has_stopped(&watch, journal_progress(&recorder->journal)))
      recorder_give_up(recorder);
  }
}
