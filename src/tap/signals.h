/* Turns signals into notes for the main thread, and keeps them away from the other threads. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

typedef struct {
  int number;
  bool is_from_terminal; /* the terminal sent it to our whole process group */
} SignalNote;

/* Catches TERM, INT, HUP, QUIT, USR1, USR2 and CHLD, and makes errors of PIPE, XFSZ and TTIN.
 * Returns a descriptor that is readable while notes wait, or -1 with errno set. */
int signals_catch(void);

/* The oldest note, if there is one. */
bool signals_next(SignalNote *note);

/* Whether it is TERM, INT, HUP or QUIT. */
bool signal_asks_to_end(int number);

/* Whether the tap was started with this signal ignored, as by nohup. */
bool signal_was_ignored(int number);

/* fork(), after which the child has the mask and the dispositions that the tap was given. */
pid_t signals_fork(void);

/* Starts a thread that takes none of the caught signals. On false, errno has the cause. */
bool signals_start_thread(pthread_t *thread, void *(*run)(void *), void *context);

/* Makes the call that `thread` is blocked in fail with EINTR. A thread that was only about to block
 * misses this, so repeat it until the thread answers. */
void signals_interrupt(pthread_t thread);

/* Ends the program by this signal, without a core file. */
_Noreturn void signals_die(int number);
