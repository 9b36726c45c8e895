#include "tap/worker.h"

#include <errno.h>
#include <unistd.h>

#include "tap/signals.h"

static void *run(void *context) {
  Worker *worker = context;
  worker->work(worker->context);
  worker->is_done = true;
  while (write(worker->wake_fd, "", 1) < 0 && errno == EINTR)
    continue;
  return NULL;
}

bool worker_start(Worker *worker, void (*work)(void *context), void *context, int wake_fd) {
  *worker = (Worker){.work = work, .context = context, .wake_fd = wake_fd};
  worker->is_running = signals_start_thread(&worker->thread, run, worker);
  return worker->is_running;
}

bool worker_collect(Worker *worker) {
  if (!worker->is_running || !worker->is_done)
    return false;
  pthread_join(worker->thread, NULL);
  worker->is_running = false;
  return true;
}

bool progress_has_stopped(ProgressWatch *watch, unsigned steps) {
  int64_t now = clock_now();
  bool is_same = watch->since && steps == watch->steps;
  if (is_same && now - watch->since < GIVE_UP_TIME)
    return false;
  *watch = (ProgressWatch){steps, now};
  return is_same;
}
