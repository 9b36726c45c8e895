#include "base/timestamp.h"

#include <time.h>

#include "base/clock.h"

/* strptime would also take white space, short numbers and the 31st of February. */

static bool take_char(Str *text, const char *choices) {
  bool is_there = text->size && text->data[0] && strchr(choices, text->data[0]);
  *text = str_after(*text, is_there);
  return is_there;
}

static bool take_number(Str *text, size_t digits, int most, int *number) {
  *number = 0;
  for (size_t i = 0; i < digits; i++) {
    if (i == text->size || !char_is_digit(text->data[i]))
      return false;
    *number = *number * 10 + (text->data[i] - '0');
  }
  *text = str_after(*text, digits);
  return *number <= most;
}

static bool take_date(Str *text, int64_t *microseconds) {
  int year;
  int month;
  int day;
  if (!take_number(text, 4, 9999, &year) || !take_char(text, "-") ||
      !take_number(text, 2, 12, &month) || !take_char(text, "-") || !take_number(text, 2, 31, &day))
    return false;
  struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
  *microseconds = SECONDS(timegm(&date));
  return date.tm_mon == month - 1; /* timegm moves a day that does not exist into another month */
}

static bool take_seconds(Str *text, int64_t *microseconds) {
  int seconds;
  if (!take_number(text, 2, 60, &seconds))
    return false;
  *microseconds += SECONDS(seconds);
  if (!take_char(text, ".,"))
    return true;
  size_t size = text->size;
  int64_t weight = SECONDS(1);
  for (int digit; take_number(text, 1, 9, &digit);)
    *microseconds += digit * (weight /= 10);
  return text->size < size;
}

static bool take_time(Str *text, int64_t *microseconds) {
  int hours;
  int minutes;
  if (!take_number(text, 2, 23, &hours) || !take_char(text, ":") ||
      !take_number(text, 2, 59, &minutes))
    return false;
  *microseconds += SECONDS(hours * 3600 + minutes * 60);
  return !take_char(text, ":") || take_seconds(text, microseconds);
}

static bool take_offset(Str *text, int64_t *microseconds) {
  if (text->size == 0 || take_char(text, "Zz"))
    return true;
  int sign = text->data[0] == '-' ? -1 : 1;
  int hours;
  int minutes = 0;
  if (!take_char(text, "+-") || !take_number(text, 2, 23, &hours))
    return false;
  if ((take_char(text, ":") || text->size) && !take_number(text, 2, 59, &minutes))
    return false;
  *microseconds -= SECONDS(sign * (hours * 3600 + minutes * 60));
  return true;
}

bool timestamp_parse(Str text, int64_t *microseconds) {
  if (!take_date(&text, microseconds))
    return false;
  return text.size == 0 || (take_char(&text, "Tt ") && take_time(&text, microseconds) &&
                            take_offset(&text, microseconds) && text.size == 0);
}
