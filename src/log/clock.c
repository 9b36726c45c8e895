#include "log/clock.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/timestamp.h"
#include "wire/item.h"

#define HALF_DAY SECONDS(12 * 3600)

/* A count since 1970 that is higher than this is in milliseconds: as seconds, it is year 5138. */
#define MOST_SECONDS 1e11

/* With room for a date in front of it. */
enum { MOST_TIME_BYTES = 48, BUFFER_BYTES = 64 };

static int64_t parse_count(const char *text) {
  char *end;
  double count = strtod(text, &end);
  if (*end || !(count < MOST_SECONDS * 1000))
    return NO_TIME;
  return (int64_t)(count * (count > MOST_SECONDS ? 1e3 : 1e6) + 0.5);
}

static int64_t parse_time_of_day(const char *text) {
  char dated[BUFFER_BYTES];
  snprintf(dated, sizeof dated, "1970-01-01T%s%.*s", text[1] == ':' ? "0" : "",
           (int)strspn(text, "0123456789:.,"), text);
  int64_t time;
  if (!timestamp_parse(str_from(dated), &time))
    return NO_TIME;
  /* Some logs write PM after a time on the 24-hour clock. */
  if (strstr(text, "PM") || strstr(text, "pm"))
    return time % HALF_DAY + HALF_DAY;
  return strstr(text, "AM") || strstr(text, "am") ? time % HALF_DAY : time;
}

static int64_t parse_time(LogClock *clock, Str text) {
  int64_t time;
  if (timestamp_parse(text, &time))
    return time;
  if (text.size == 0 || text.size > MOST_TIME_BYTES || !char_is_digit(text.data[0]))
    return NO_TIME;
  char copy[MOST_TIME_BYTES + 1] = {0};
  memcpy(copy, text.data, text.size);
  if (!strchr(copy, ':'))
    return parse_count(copy);
  if ((time = parse_time_of_day(copy)) == NO_TIME)
    return NO_TIME;
  /* It is on the day of the last time, or on the next if it would be many hours before that. */
  time += clock->latest - clock->latest % (2 * HALF_DAY);
  return time < clock->latest - HALF_DAY ? time + 2 * HALF_DAY : time;
}

int64_t log_clock_read(LogClock *clock, Str text) {
  int64_t time = parse_time(clock, text);
  if (time == NO_TIME || time > (int64_t)(MOST_SECONDS * 1e7))
    return NO_TIME;
  if (!clock->has_started)
    clock->first = time;
  clock->has_started = true;
  clock->latest = time;
  return time - clock->first;
}
