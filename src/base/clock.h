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
