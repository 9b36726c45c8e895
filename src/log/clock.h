/* Turns the times that logs write into microseconds since the first of them. */
#pragma once

#include "base/str.h"

/* A zeroed one has seen no time yet. */
typedef struct {
  bool has_started;
  int64_t first, latest;
} LogClock;

/* Reads an RFC 3339 time, with a T or a space and with or without a zone; a time of day, with or
 * without AM or PM; or a count of seconds or milliseconds. NO_TIME for anything else. */
int64_t log_clock_read(LogClock *clock, Str text);
