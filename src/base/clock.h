/* Microseconds on the monotonic clock, whose zero is arbitrary. */
#pragma once

#include <stdint.h>
#include <time.h>

#define MILLISECONDS(count) ((int64_t)(count)*1000)
#define SECONDS(count) ((int64_t)(count)*1000000)

static inline int64_t clock_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return SECONDS(now.tv_sec) + now.tv_nsec / 1000;
}

/* The time on `clock` that long from now, which may be in the past. */
static inline struct timespec clock_deadline(clockid_t clock, int64_t microseconds) {
  struct timespec now;
  clock_gettime(clock, &now);
  int64_t sum = SECONDS(now.tv_sec) + now.tv_nsec / 1000 + microseconds;
  return (struct timespec){sum / SECONDS(1), sum % SECONDS(1) * 1000};
}
