/* Why something that we were asked to do could not be done. A zeroed Failure holds none. */
#pragma once

#include <stdbool.h>

typedef struct {
  /* Names the file, the place and the cause: "a.json:3:7: trailing comma". A mistake in a rule
   * file has further lines that quote it. Safe to print as it is. */
  char *message;
} Failure;

/* Records a one-line message, made safe for a terminal, unless there is one already. Returns
 * false, for `return fail(...)`. */
bool fail(Failure *failure, const char *format, ...) __attribute__((format(printf, 2, 3)));

void failure_clear(Failure *failure);
