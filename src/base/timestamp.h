/* Reads a date and time as RFC 3339 and ISO 8601 write them. */
#pragma once

#include <stdint.h>

#include "base/str.h"

/* Microseconds since 1970 in UTC, from a text such as "2026-12-28T07:00:00.1+01:00". The seconds
 * may be left out, or the whole time of day, and a time with no offset is taken as UTC. False for
 * anything else, such as a day that the month does not have. */
bool timestamp_parse(Str text, int64_t *microseconds);
