/* Catches signals and queues them for the main thread, which takes them in its own time. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

typedef struct {
  int number;
  bool is_from_terminal; /* the terminal sent it to our whole process group */
} CaughtSignal;

/* Catches CHLD and each signal that would end the tap, and ignores PIPE, XFSZ and TTIN so that they
 * become errors. Returns a descriptor that is readable while signals wait, or -1 with errno set. */
int signals_catch(void);

/* Has `handler` called, from a signal handler, when the tap itself crashes. Set it before
 * signals_catch. */
void signals_on_crash(void (*handler)(void *context), void *context);

/* The oldest signal in the queue, if there is one. */
bool signals_next(CaughtSignal *caught);

/* False for CHLD, and for those whose meaning is a program's own: USR1, USR2 and real-time ones. */
bool signal_asks_to_end(int number);

/* Takes signals from the queue up to one that ends a listening tap, and returns that or 0. One that
 * the tap was started to ignore, as by nohup, does not. */
int signals_next_stop(void);

/* Blocks all signals but those that report a fault, for a process that handles none. */
void signals_block_all(void);

/* fork(), after which the child has the mask and the dispositions that the tap was given. */
pid_t signals_fork(void);

/* Starts a thread that leaves signals to the main thread. On false, errno has the cause. */
bool signals_start_thread(pthread_t *thread, void *(*run)(void *), void *context);

/* Makes the call that `thread` is blocked in fail with EINTR. A thread that was only about to block
 * misses this, so repeat it until the thread answers. */
void signals_interrupt(pthread_t thread);

/* Ends the program by this signal, without a core file. */
_Noreturn void signals_die(int number);
