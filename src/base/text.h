/* Text for people, made from bytes that cannot be trusted. */
#pragma once

#include <stdint.h>

#include "base/buf.h"

/* Appends `text` as one line of valid UTF-8 that a terminal or a CI log takes only as text. Control
 * characters, line and bidirectional marks and invalid bytes become visible escapes. So does the
 * last character of what would be a CI command, such as the bracket of "##vso[", also when the
 * command begins in what `out` already holds. Text that has been through this passes unchanged.
 *
 * Other commands count only at the start of a line: see text_is_line_command. */
void text_add_safe(Buf *out, Str text);

/* Whether text_add_safe would add it unchanged to an empty buffer. */
bool text_is_safe(Str text);

/* As text_add_safe, for formatted text. */
void text_vprintf_safe(Buf *out, const char *format, va_list args)
    __attribute__((format(printf, 2, 0)));

/* Whether adding `c` to `before` makes a command that a CI system obeys anywhere in a line. */
bool text_completes_command(Str before, uint32_t c);

/* Whether a CI system might obey a line that starts with `text`, as GitHub does for "::". */
bool text_is_line_command(Str text);

/* Appends at most `characters` of `text`, and an ellipsis when there were more. */
void text_add_clipped(Buf *out, Str text, size_t characters);

/* "s" unless `count` is 1. */
static inline const char *text_plural(size_t count) {
  return count == 1 ? "" : "s";
}

/* Whether `c` is printable ASCII, other than the two stops and '[', which may complete a CI
 * command. The second gives the size of the run of such characters that starts `text`. */
static inline bool text_is_plain(char c, char first_stop, char second_stop) {
  return c >= ' ' && c <= '~' && c != '[' && c != first_stop && c != second_stop;
}

size_t text_plain_size(Str text, char first_stop, char second_stop);
