/* Text for people, made from bytes that cannot be trusted. */
#pragma once

#include "base/buf.h"

/* Appends `text` as one line of valid UTF-8 that is only ever text: control characters, line and
 * bidirectional marks and invalid bytes become visible escapes, and so does the bracket of "##[",
 * which CI runners obey anywhere. They also obey "::" at a line's start, so the caller puts
 * something of its own there. Text that has been through this passes again unchanged. */
void text_add_safe(Buf *out, Str text);

/* The same for formatted text. */
void text_vprintf_safe(Buf *out, const char *format, va_list args)
    __attribute__((format(printf, 2, 0)));

/* Appends at most `characters` of `text`, and an ellipsis when there were more. */
void text_add_clipped(Buf *out, Str text, size_t characters);

/* "s" unless `count` is 1. */
static inline const char *text_plural(size_t count) {
  return count == 1 ? "" : "s";
}
