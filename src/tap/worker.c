#include "tap/worker.h"

#include <errno.h>
#include <unistd.h>

#include "tap/signals.h"

static void *run(void *context) {
  Worker *worker = context;
  worker->work(worker->context);
  worker->is_done = true;
  while (write(worker->bell, "", 1) < 0 && errno == EINTR)
    continue;
  return NULL;
}

bool worker_start(Worker *worker, void (*work)(void *context), void *context, int bell) {
  *worker = (Worker){.work = work, .context = context, .bell = bell};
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

void worker_hush(int bell) {
  char rings[64];
  while (read(bell, rings, sizeof rings) == sizeof rings)
    continue;
}
