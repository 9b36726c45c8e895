/* A thread that another one watches over: it shows its progress, and rings when it is done. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
  pthread_t thread;
  void (*work)(void *context);
  void *context;
  int bell;
  bool is_running; /* started and not yet joined; for the watcher alone */
  atomic_bool is_done;
  atomic_uint steps;
} Worker;

/* When `work` has returned, a byte goes to `bell`: the writing end of an fd_wake_pipe. On false,
 * errno has the cause. */
bool worker_start(Worker *worker, void (*work)(void *context), void *context, int bell);

/* Joins the thread if it is done, and returns true that one time. Never waits for its work. */
bool worker_collect(Worker *worker);

/* Empties the reading end of a bell. */
void worker_hush(int bell);

static inline void worker_note_progress(Worker *worker) {
  atomic_fetch_add_explicit(&worker->steps, 1, memory_order_relaxed);
}
