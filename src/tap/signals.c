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

/* Plenty for a relay, and small under a cap on address space. */
#define STACK_BYTES MIB

typedef enum {
  USE_QUEUE,
  USE_FAULT, /* queued if another process sent it; otherwise the tap has crashed */
  USE_IGNORE,
  USE_INTERRUPT,
  USE_DEFAULT, /* it ends no process, or cannot be caught */
} SignalUse;

static struct sigaction given_actions[NSIG];
static sigset_t given_mask, queued;
static int queue[2];
static bool is_session_leader;
static void (*crash_handler)(void *context);
static void *crash_context;

static SignalUse use_of(int number) {
  switch (number) {
  case SIGABRT:
  case SIGBUS:
  case SIGFPE:
  case SIGILL:
  case SIGSEGV:
  case SIGSYS:
  case SIGTRAP:
    return USE_FAULT;
  case SIGPIPE:
  case SIGXFSZ:
  case SIGTTIN:
    return USE_IGNORE;
  case INTERRUPT_SIGNAL:
    return USE_INTERRUPT;
  case SIGKILL:
  case SIGSTOP:
  case SIGTSTP:
  case SIGTTOU:
  case SIGCONT:
  case SIGWINCH:
#ifdef SIGINFO
  case SIGINFO:
#endif
    return USE_DEFAULT;
  default:
    return USE_QUEUE;
  }
}

static bool is_from_another_process(const siginfo_t *info) {
  bool is_sent = info->si_code <= 0 || info->si_code == SI_USER || info->si_code == SI_QUEUE;
  return is_sent && info->si_pid != getpid();
}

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
  if (use_of(number) == USE_FAULT && !is_from_another_process(info)) {
    if (crash_handler)
      crash_handler(crash_context);
    sigaction(number, &given_actions[number], NULL);
    /* A faulting instruction runs again and faults again. A trap does not. */
    if (number == SIGTRAP || number == SIGSYS)
      raise(number);
    return;
  }
  int saved_errno = errno;
  unsigned char caught[] = {(unsigned char)number, is_from_terminal(number, info)};
  while (write(queue[PIPE_WRITE], caught, sizeof caught) < 0 && errno == EINTR)
    continue;
  errno = saved_errno;
}

static struct sigaction action_for(SignalUse use) {
  if (use == USE_IGNORE)
    return (struct sigaction){.sa_handler = SIG_IGN};
  /* The mask keeps the queue in order: a Ctrl-C comes before the exit that it caused. */
  return (struct sigaction){
      .sa_sigaction = on_signal, .sa_mask = queued, .sa_flags = SA_SIGINFO | SA_NOCLDSTOP};
}

int signals_catch(void) {
  if (!fd_wake_pipe(queue))
    return -1;
#ifdef __SANITIZE_THREAD__
  /* GCC 12's ThreadSanitizer can lose a signal that comes during a thread's first blocking call. */
  poll(NULL, 0, 0);
#endif
  is_session_leader = getsid(0) == getpid();
  sigemptyset(&queued);
  for (int number = 1; number < NSIG; number++)
    if (use_of(number) == USE_QUEUE)
      sigaddset(&queued, number);
  sigset_t handled;
  sigemptyset(&handled);
  for (int number = 1; number < NSIG; number++) {
    SignalUse use = use_of(number);
    struct sigaction action = action_for(use);
    /* This fails for the few numbers that the C library keeps for itself. */
    sigaction(number, use == USE_DEFAULT ? NULL : &action, &given_actions[number]);
    if (use != USE_DEFAULT)
      sigaddset(&handled, number);
  }
  pthread_sigmask(SIG_UNBLOCK, &handled, &given_mask);
  return queue[PIPE_READ];
}

void signals_on_crash(void (*handler)(void *context), void *context) {
  crash_handler = handler;
  crash_context = context;
}

bool signals_next(CaughtSignal *caught) {
  unsigned char bytes[2];
  if (read(queue[PIPE_READ], bytes, sizeof bytes) != sizeof bytes)
    return false;
  *caught = (CaughtSignal){bytes[0], bytes[1]};
  return true;
}

bool signal_asks_to_end(int number) {
#ifdef SIGRTMIN
  if (number >= SIGRTMIN)
    return false;
#endif
  return number != SIGCHLD && number != SIGUSR1 && number != SIGUSR2;
}

int signals_next_stop(void) {
  for (CaughtSignal caught; signals_next(&caught);)
    if (signal_asks_to_end(caught.number) && given_actions[caught.number].sa_handler != SIG_IGN)
      return caught.number;
  return 0;
}

void signals_block_all(void) {
  sigset_t blocked;
  sigemptyset(&blocked);
  for (int number = 1; number < NSIG; number++)
    if (use_of(number) != USE_FAULT)
      sigaddset(&blocked, number);
  pthread_sigmask(SIG_BLOCK, &blocked, NULL);
}

pid_t signals_fork(void) {
  /* A signal that reaches the child early must not run our handler there. */
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  pid_t child = fork();
  if (child == 0)
    for (int number = 1; number < NSIG; number++)
      sigaction(number, &given_actions[number], NULL);
  pthread_sigmask(SIG_SETMASK, child == 0 ? &given_mask : &before, NULL);
  return child;
}

bool signals_start_thread(pthread_t *thread, void *(*run)(void *), void *context) {
  pthread_attr_t attributes;
  int error = pthread_attr_init(&attributes);
  if (!error) {
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t before;
    pthread_sigmask(SIG_BLOCK, &queued, &before);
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
