#include "log/timestamp.h"

#include "wire/item.h"

#define SECOND INT64_C(1000000)
#define HOUR (3600 * SECOND)
#define DAY (24 * HOUR)

/* A count since 1970 that is higher than this is in milliseconds: as seconds, it is year 5138. */
#define MOST_SECONDS INT64_C(100000000000)

static bool starts_with_digit(Str text) {
  return text.size && char_is_digit(text.data[0]);
}

static bool take_char(Str *text, const char *choices) {
  if (text->size == 0 || text->data[0] == '\0' || !strchr(choices, text->data[0]))
    return false;
  *text = str_after(*text, 1);
  return true;
}

static int64_t take_number(Str *text, size_t most_digits) {
  int64_t number = 0;
  for (; most_digits && starts_with_digit(*text); most_digits--, *text = str_after(*text, 1))
    number = number * 10 + (text->data[0] - '0');
  return number;
}

/* The digits after a point or comma, if there is one, as that much of `unit`. */
static int64_t take_fraction(Str *text, int64_t unit) {
  int64_t fraction = 0;
  if (take_char(text, ".,"))
    while (starts_with_digit(*text))
      fraction += (unit /= 10) * take_number(text, 1);
  return fraction;
}

/* From some fixed day. Years start in March here, which puts the leap day last. */
static int64_t take_date(Str *text) {
  int64_t year = take_number(text, 4);
  take_char(text, "-/");
  int64_t month = take_number(text, 2);
  take_char(text, "-/");
  year -= month < 3;
  int64_t days = year * 365 + year / 4 - year / 100 + year / 400 +
                 (153 * ((month + 9) % 12) + 2) / 5 + take_number(text, 2);
  take_char(text, "Tt ");
  return days * DAY;
}

static int64_t take_hours_and_minutes(Str *text) {
  int64_t hours = take_number(text, 2);
  take_char(text, ":.");
  return hours * HOUR + take_number(text, 2) * 60 * SECOND;
}

static int64_t parse_time_of_day(Str text) {
  int64_t time = take_hours_and_minutes(&text);
  take_char(&text, ":.");
  time += take_number(&text, 2) * SECOND;
  time += take_fraction(&text, SECOND);
  if (take_char(&text, "+"))
    return time - take_hours_and_minutes(&text);
  if (take_char(&text, "-"))
    return time + take_hours_and_minutes(&text);
  /* Some logs write PM after a 24-hour time. */
  if (str_find(text, STR("PM")) || str_find(text, STR("pm")))
    return time % (12 * HOUR) + 12 * HOUR;
  return str_find(text, STR("AM")) || str_find(text, STR("am")) ? time % (12 * HOUR) : time;
}

static int64_t parse_time(LogClock *clock, Str text) {
  while (text.size && !starts_with_digit(text))
    text = str_after(text, 1);
  Str rest = text;
  int64_t count = take_number(&rest, 15);
  size_t digits = text.size - rest.size;
  if (digits == 4 && take_char(&rest, "-/")) {
    int64_t date = take_date(&text);
    return date + parse_time_of_day(text);
  }
  int64_t unit = count > MOST_SECONDS ? SECOND / 1000 : SECOND;
  int64_t fraction = take_fraction(&rest, unit);
  if (digits && rest.size == 0)
    return count * unit + fraction;
  if (digits == 0 || digits > 2)
    return NO_TIME;
  int64_t time = parse_time_of_day(text);
  /* A time that is hours before the last one is on the next day. */
  clock->days_passed +=
      clock->has_started && time + clock->days_passed * DAY < clock->latest - DAY / 2;
  clock->days_passed %= 1000000;
  return time + clock->days_passed * DAY;
}

int64_t log_clock_read(LogClock *clock, Str text) {
  int64_t time = parse_time(clock, text);
  if (time == NO_TIME)
    return NO_TIME;
  if (!clock->has_started)
    clock->first = time;
  clock->has_started = true;
  clock->latest = time;
  return time - clock->first;
}
