#include "tap/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef HAVE_SYS_PRCTL_H
#include <sys/prctl.h>
#endif

#include "tap/fd.h"
#include "tap/warn.h"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

static void die_with_parent(pid_t tap) {
#ifdef HAVE_SYS_PRCTL_H
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
  if (getppid() != tap)
    raise(SIGKILL);
}

static _Noreturn void exec_backend(char *const *command, const int ends[3]) {
  /* Our error message goes around the relay: it is not the backend's, and it quotes an argument. */
  int own_error = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (dup2(ends[0], STDIN_FILENO) >= 0 && dup2(ends[1], STDOUT_FILENO) >= 0 &&
      dup2(ends[2], STDERR_FILENO) >= 0)
    execvp(command[0], command);
  int cause = errno;
  if (own_error >= 0)
    dup2(own_error, STDERR_FILENO);
  tap_say("error: cannot run %s: %s", command[0], strerror(cause));
  _exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

bool child_start(Child *child, char *const *command) {
  int input[2];
  int output[2];
  int error[2];
  if (!fd_pipe(input) || !fd_pipe(output) || !fd_pipe(error))
    return false;
  const int backend_ends[] = {input[PIPE_READ], output[PIPE_WRITE], error[PIPE_WRITE]};
  pid_t tap = getpid();
  pid_t pid = signals_fork();
  if (pid < 0)
    return false;
  if (pid == 0) {
    die_with_parent(tap);
    exec_backend(command, backend_ends);
  }
  for (int i = 0; i < 3; i++)
    close(backend_ends[i]);
  *child = (Child){pid, {input[PIPE_WRITE], output[PIPE_READ], error[PIPE_READ]}};
  return true;
}

void child_forward(const Child *child, CaughtSignal caught) {
  if (!caught.is_from_terminal || getpgid(child->pid) != getpgrp())
    kill(child->pid, caught.number);
}

void child_poll(Child *child) {
  int status;
  if (waitpid(child->pid, &status, WNOHANG) != child->pid)
    return;
  child->has_ended = true;
  child->ending = WIFSIGNALED(status)
                      ? (TapEvent){.kind = TAP_EXIT_SIGNAL, .value = WTERMSIG(status)}
                      : (TapEvent){.kind = TAP_EXIT, .value = WEXITSTATUS(status)};
}
