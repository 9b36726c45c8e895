/* A thread that another one supervises: it counts its progress, and wakes its supervisor when it is
 * done, so the supervisor never has to block on it. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "base/clock.h"

typedef struct {
  pthread_t thread;
  void (*work)(void *context);
  void *context;
  int wake_fd;
  bool is_running; /* started and not yet joined; for the supervisor alone */
  atomic_bool is_done;
  atomic_uint steps;
} Worker;

/* When `work` has returned, a byte goes to `wake_fd`: the writing end of an fd_wake_pipe. On false,
 * errno has the cause. */
bool worker_start(Worker *worker, void (*work)(void *context), void *context, int wake_fd);

/* Joins the thread if it is done, and returns true that one time. Never waits for its work. */
bool worker_collect(Worker *worker);

static inline void worker_note_progress(Worker *worker) {
  atomic_fetch_add_explicit(&worker->steps, 1, memory_order_relaxed);
}

/* How long a tap that was asked to end waits for a peer or a disk that takes nothing. */
#define GIVE_UP_TIME SECONDS(2)

/* Watches a count of steps. A zeroed one starts at its first use. */
typedef struct {
  unsigned steps;
  int64_t since;
} ProgressWatch;

/* Whether `steps` has stayed the same for GIVE_UP_TIME. If so, that time starts again. */
bool progress_has_stopped(ProgressWatch *watch, unsigned steps);
