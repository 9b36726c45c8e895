#include "cli/pool.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/limits.h"
#include "base/vec.h"

enum { AHEAD_PER_THREAD = 64 };

/* As much as a main thread usually has; some systems give other threads far less. */
#define STACK_BYTES (8 * MIB)

struct Pool {
  void (*run)(void *context, size_t index);
  void *context;
  VEC(pthread_t) threads;
  size_t most_ahead;

  pthread_mutex_t lock; /* for all below */
  pthread_cond_t has_room, has_outcome;
  size_t count, next, awaited, done_count;
  bool *is_done;
};

size_t pool_core_count(void) {
#ifdef CPU_COUNT
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0)
    return (size_t)CPU_COUNT(&cores);
#endif
  long count = sysconf(_SC_NPROCESSORS_ONLN);
  return count > 0 ? (size_t)count : 1;
}

/* The lock is held before and after. */
static void run_next(Pool *pool) {
  size_t index = pool->next++;
  pthread_mutex_unlock(&pool->lock);
  pool->run(pool->context, index);
  pthread_mutex_lock(&pool->lock);
  pool->is_done[index] = true;
  pool->done_count++;
  if (index == pool->awaited)
    pthread_cond_signal(&pool->has_outcome);
}

static void *work(void *argument) {
  Pool *pool = argument;
  pthread_mutex_lock(&pool->lock);
  while (pool->next < pool->count) {
    if (pool->next < pool->awaited + pool->most_ahead)
      run_next(pool);
    else
      pthread_cond_wait(&pool->has_room, &pool->lock);
  }
  pthread_mutex_unlock(&pool->lock);
  return NULL;
}

Pool *pool_start(size_t threads, size_t count, void (*run)(void *context, size_t index),
                 void *context) {
  Pool *pool = MEM_NEW(Pool);
  *pool = (Pool){.run = run,
                 .context = context,
                 .most_ahead = threads * AHEAD_PER_THREAD,
                 .count = count,
                 .is_done = mem_zeroed(count + 1, sizeof(bool))};
  pthread_mutex_init(&pool->lock, NULL);
  pthread_cond_init(&pool->has_room, NULL);
  pthread_cond_init(&pool->has_outcome, NULL);

  /* Where the system refuses a thread, the work is shared among those that there are. */
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  pthread_t thread;
  while (pool->threads.count < threads && pthread_create(&thread, &attributes, work, pool) == 0)
    VEC_PUSH(&pool->threads, thread);
  pthread_attr_destroy(&attributes);
  return pool;
}

bool pool_await(Pool *pool, size_t index, long milliseconds) {
  struct timespec deadline = clock_deadline(CLOCK_REALTIME, MILLISECONDS(milliseconds));
  pthread_mutex_lock(&pool->lock);
  pool->awaited = index;
  pthread_cond_broadcast(&pool->has_room);
  if (pool->threads.count == 0 && !pool->is_done[index])
    run_next(pool);
  for (int error = 0; !pool->is_done[index] && !error;)
    error = pthread_cond_timedwait(&pool->has_outcome, &pool->lock, &deadline);
  bool is_done = pool->is_done[index];
  pthread_mutex_unlock(&pool->lock);
  return is_done;
}

size_t pool_done_count(Pool *pool) {
  pthread_mutex_lock(&pool->lock);
  size_t count = pool->done_count;
  pthread_mutex_unlock(&pool->lock);
  return count;
}

void pool_stop(Pool *pool) {
  pthread_mutex_lock(&pool->lock);
  pool->count = pool->next;
  pthread_cond_broadcast(&pool->has_room);
  pthread_mutex_unlock(&pool->lock);
  VEC_EACH (thread, &pool->threads)
    pthread_join(*thread, NULL);
  pthread_cond_destroy(&pool->has_outcome);
  pthread_cond_destroy(&pool->has_room);
  pthread_mutex_destroy(&pool->lock);
  VEC_FREE(&pool->threads);
  free(pool->is_done);
  free(pool);
}
