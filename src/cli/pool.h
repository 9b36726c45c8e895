/* Runs numbered tasks on several threads, for one thread that takes their outcomes in order. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Pool Pool;

/* How many cores this process may use. */
size_t pool_core_count(void);

/* Starts calling `run` for each index below `count`. With no threads, pool_await calls it. */
Pool *pool_start(size_t threads, size_t count, void (*run)(void *context, size_t index),
                 void *context);

/* Whether the task is done, after waiting up to `milliseconds` for it. Ask for tasks in order: the
 * threads keep only so far ahead, which bounds the outcomes that wait in memory. */
bool pool_await(Pool *pool, size_t index, long milliseconds);

size_t pool_done_count(Pool *pool);

/* Waits for the tasks that are running, starts no more, and frees the pool. */
void pool_stop(Pool *pool);
