/* Usage: probe [--pings COUNT] COMMAND [ARG...]
 * Prints the seconds that COMMAND takes, or that the round trips through it take, its peak memory
 * in KiB, and its exit status or the negated signal that ended it. A script could not measure well:
 * its own time and size would be in the figures. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

enum { FRAME_BYTES = 300, WARM_UP_PINGS = 100 };

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void open_pipe(int ends[2]) {
  if (pipe(ends) != 0)
    err(1, "pipe");
  fcntl(ends[0], F_SETFD, FD_CLOEXEC);
  fcntl(ends[1], F_SETFD, FD_CLOEXEC);
}

static pid_t start(char **command, int input, int output) {
#ifdef __linux__
  /* The tap's recorder detaches. Adopting it brings its memory into the figures. */
  prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
  pid_t child = fork();
  if (child < 0)
    err(1, "fork");
  if (child == 0) {
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    execvp(command[0], command);
    err(127, "%s", command[0]);
  }
  close(input);
  close(output);
  return child;
}

static int wait_for_command(pid_t command) {
  int status;
  if (waitpid(command, &status, 0) < 0)
    err(1, "wait");
  while (wait(NULL) > 0)
    continue;
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

static void print_figures(double seconds, int status) {
  struct rusage usage;
  if (getrusage(RUSAGE_CHILDREN, &usage) != 0)
    err(1, "getrusage");
  printf("%f %ld %d\n", seconds, usage.ru_maxrss, status);
}

static void ping(int to, int from, long count) {
  char frame[FRAME_BYTES + 1];
  for (long id = 0; id < count; id++) {
    (void)snprintf(frame, sizeof frame, "{\"id\":1%08ld,\"text\":\"%0*ld\"}\n", id % 100000000,
                   FRAME_BYTES - 27, id);
    if (write(to, frame, FRAME_BYTES) != FRAME_BYTES)
      err(1, "write");
    for (ssize_t left = FRAME_BYTES, got; left > 0; left -= got)
      if ((got = read(from, frame, (size_t)left)) <= 0)
        errx(1, "the frame did not come back");
  }
}

static void time_pings(char **command, long count) {
  int to[2];
  int from[2];
  open_pipe(to);
  open_pipe(from);
  pid_t child = start(command, to[0], from[1]);
  ping(to[1], from[0], WARM_UP_PINGS);
  double started = now();
  ping(to[1], from[0], count);
  double seconds = now() - started;
  close(to[1]);
  print_figures(seconds, wait_for_command(child));
}

static void time_run(char **command) {
  double started = now();
  pid_t child = start(command, open("/dev/null", O_RDONLY | O_CLOEXEC),
                      open("/dev/null", O_WRONLY | O_CLOEXEC));
  int status = wait_for_command(child);
  print_figures(now() - started, status);
}

int main(int argc, char **argv) {
  if (argc > 3 && strcmp(argv[1], "--pings") == 0)
    time_pings(argv + 3, strtol(argv[2], NULL, 10));
  else if (argc > 1)
    time_run(argv + 1);
  else
    errx(2, "usage: probe [--pings COUNT] COMMAND [ARG...]");
  return 0;
}
