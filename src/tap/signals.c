#include "tap/signals.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef HAVE_SYS_PRCTL_H
#include <sys/prctl.h>
#endif

#include "base/limits.h"
#include "base/mem.h"
#include "tap/fd.h"

/* Ignored by default, so a stray one from outside does as little as it would have. */
#define INTERRUPT_SIGNAL SIGURG

/* Enough for the rules that --redact runs, and small under a cap on address space. */
#define STACK_BYTES MIB

typedef enum { USE_NOTE, USE_IGNORE, USE_INTERRUPT } SignalUse;

static const struct {
  int number;
  SignalUse use;
} uses[] = {
    {SIGTERM, USE_NOTE},
    {SIGINT, USE_NOTE},
    {SIGHUP, USE_NOTE},
    {SIGQUIT, USE_NOTE},
    {SIGUSR1, USE_NOTE},
    {SIGUSR2, USE_NOTE},
    {SIGCHLD, USE_NOTE},
    {SIGPIPE, USE_IGNORE},
    {SIGXFSZ, USE_IGNORE},
    {SIGTTIN, USE_IGNORE},
    {INTERRUPT_SIGNAL, USE_INTERRUPT},
};

static struct sigaction given_actions[COUNT_OF(uses)];
static sigset_t given_mask, noted;
static int notes[2];
static bool is_session_leader;

static bool is_from_terminal(int number, const siginfo_t *info) {
#ifdef SI_KERNEL
  bool is_from_kernel = info->si_code == SI_KERNEL;
#else
  bool is_from_kernel = info->si_pid == 0;
#endif
  /* A terminal that hangs up tells the session's leader alone. The rest hear when that exits. */
  return is_from_kernel &&
         (number == SIGINT || number == SIGQUIT || (number == SIGHUP && !is_session_leader));
}

static void on_signal(int number, siginfo_t *info, void *context) {
  (void)context;
  if (number == INTERRUPT_SIGNAL)
    return;
  int saved_errno = errno;
  unsigned char note[] = {(unsigned char)number, is_from_terminal(number, info)};
  while (write(notes[PIPE_WRITE], note, sizeof note) < 0 && errno == EINTR)
    continue;
  errno = saved_errno;
}

static struct sigaction action_for(SignalUse use) {
  if (use == USE_IGNORE)
    return (struct sigaction){.sa_handler = SIG_IGN};
  /* The mask keeps the notes in order: a Ctrl-C comes before the exit that it caused. */
  return (struct sigaction){
      .sa_sigaction = on_signal, .sa_mask = noted, .sa_flags = SA_SIGINFO | SA_NOCLDSTOP};
}

int signals_catch(void) {
  if (!fd_wake_pipe(notes))
    return -1;
#ifdef __SANITIZE_THREAD__
  /* GCC 12's ThreadSanitizer can lose a signal that comes during a thread's first blocking call. */
  poll(NULL, 0, 0);
#endif
  is_session_leader = getsid(0) == getpid();
  sigemptyset(&noted);
  for (size_t i = 0; i < COUNT_OF(uses); i++)
    if (uses[i].use == USE_NOTE)
      sigaddset(&noted, uses[i].number);
  for (size_t i = 0; i < COUNT_OF(uses); i++) {
    struct sigaction action = action_for(uses[i].use);
    sigaction(uses[i].number, &action, &given_actions[i]);
  }
  sigset_t caught = noted;
  sigaddset(&caught, INTERRUPT_SIGNAL);
  pthread_sigmask(SIG_UNBLOCK, &caught, &given_mask);
  return notes[PIPE_READ];
}

bool signals_next(SignalNote *note) {
  unsigned char bytes[2];
  if (read(notes[PIPE_READ], bytes, sizeof bytes) != sizeof bytes)
    return false;
  *note = (SignalNote){bytes[0], bytes[1]};
  return true;
}

bool signal_asks_to_end(int number) {
  return number == SIGTERM || number == SIGINT || number == SIGHUP || number == SIGQUIT;
}

bool signal_was_ignored(int number) {
  for (size_t i = 0; i < COUNT_OF(uses); i++)
    if (uses[i].number == number)
      return given_actions[i].sa_handler == SIG_IGN;
  return false;
}

pid_t signals_fork(void) {
  /* A signal that reaches the child early must not run our handler there. */
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &noted, &before);
  pid_t child = fork();
  if (child == 0)
    for (size_t i = 0; i < COUNT_OF(uses); i++)
      sigaction(uses[i].number, &given_actions[i], NULL);
  pthread_sigmask(SIG_SETMASK, child == 0 ? &given_mask : &before, NULL);
  return child;
}

bool signals_start_thread(pthread_t *thread, void *(*run)(void *), void *context) {
  pthread_attr_t attributes;
  int error = pthread_attr_init(&attributes);
  if (!error) {
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t before;
    pthread_sigmask(SIG_BLOCK, &noted, &before);
    error = pthread_create(thread, &attributes, run, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
  }
  errno = error;
  return !error;
}

void signals_interrupt(pthread_t thread) {
  pthread_kill(thread, INTERRUPT_SIGNAL);
}

void signals_die(int number) {
  /* Our core would replace the backend's. A core handler such as systemd's ignores the limit. */
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
#ifdef HAVE_SYS_PRCTL_H
  prctl(PR_SET_DUMPABLE, 0);
#endif
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  pthread_sigmask(SIG_UNBLOCK, &only, NULL);
  raise(number);
  _exit(128 + number); /* process 1 of a container cannot die by its own signal */
}
