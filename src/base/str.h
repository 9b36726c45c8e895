/* The model of src/base, and the type that all the rest is written in.
 *
 * A Str is a borrowed run of bytes with its size. It may hold NULs and need not end in one, since
 * it mostly points into a trace. Bytes are owned by a Buf, which grows (buf.h), or by an Arena,
 * which frees many small things at once (arena.h). Lists are VECs (vec.h), and a Map (map.h) keeps
 * its entries in the order in which they were added, so that output never depends on a hash.
 *
 * Three habits hold throughout. A zeroed struct is an empty one, so few types need an init
 * function. Allocation never returns NULL (mem.h), and anything else that can fail returns false
 * and says why in a Failure (failure.h). Text from a trace cannot be trusted, so it reaches a
 * person only through text.h or style.h, which escape what a terminal or a CI runner would obey. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/hints.h"

typedef struct {
  const char *data; /* may be NULL when size is 0 */
  size_t size;
} Str;

#define STR(literal) ((Str){"" literal, sizeof(literal) - 1})

/* The arguments for a "%.*s". */
#define STR_ARG(text) (int)(text).size, (text).data ? (text).data : ""

static inline Str str_from(const char *text) {
  return (Str){text, strlen(text)};
}

static inline Str str_between(const char *start, const char *end) {
  return (Str){start, (size_t)(end - start)};
}

/* What is left after the first `count` bytes, which must exist. */
static inline Str str_after(Str text, size_t count) {
  return count ? (Str){text.data + count, text.size - count} : text;
}

/* Whether the first and the last `width` bytes agree, which is all of up to twice as many. */
static inline bool str_ends_agree(const char *a, const char *b, size_t size, size_t width) {
  return memcmp(a, b, width) == 0 && memcmp(a + size - width, b + size - width, width) == 0;
}

/* Most strings are short, and comparing those in place is quicker than calling memcmp. */
static ALWAYS_INLINE bool str_equal(Str a, Str b) {
  size_t size = b.size;
  if (a.size != size)
    return false;
  if (size >= 8) {
    for (size_t i = 0; i < size - 8; i += 8)
      if (memcmp(a.data + i, b.data + i, 8) != 0)
        return false;
    return memcmp(a.data + size - 8, b.data + size - 8, 8) == 0;
  }
  if (size >= 4)
    return str_ends_agree(a.data, b.data, size, 4);
  return size >= 2 ? str_ends_agree(a.data, b.data, size, 2) : !size || *a.data == *b.data;
}

/* Copies in the same way, and gives the end of the copy. */
static ALWAYS_INLINE char *str_copy(char *to, Str text) {
  if (text.size > 16) {
    memcpy(to, text.data, text.size);
  } else if (text.size >= 8) {
    memcpy(to, text.data, 8);
    memcpy(to + text.size - 8, text.data + text.size - 8, 8);
  } else if (text.size >= 4) {
    memcpy(to, text.data, 4);
    memcpy(to + text.size - 4, text.data + text.size - 4, 4);
  } else {
    for (size_t i = 0; i < text.size; i++)
      to[i] = text.data[i];
  }
  return to + text.size;
}

static inline bool str_is(Str text, const char *other) {
  return str_equal(text, str_from(other));
}

static inline bool str_starts_with(Str text, Str prefix) {
  return text.size >= prefix.size && str_equal((Str){text.data, prefix.size}, prefix);
}

static inline bool str_ends_with(Str text, Str suffix) {
  return text.size >= suffix.size && str_equal(str_after(text, text.size - suffix.size), suffix);
}

/* The eight bytes there, in the machine's order. They need no alignment. */
static inline uint64_t word_at(const char *bytes) {
  uint64_t word;
  memcpy(&word, bytes, sizeof word);
  return word;
}

static inline size_t str_count_newlines(Str text) {
  size_t count = 0;
  for (const char *newline; text.size && (newline = memchr(text.data, '\n', text.size)); count++)
    text = str_between(newline + 1, text.data + text.size);
  return count;
}

/* What follows the last newline, or all of `text` when it has none. */
static inline Str str_last_line(Str text) {
  size_t start = text.size;
  while (start > 0 && text.data[start - 1] != '\n')
    start--;
  return str_after(text, start);
}

/* Space, or one of tab, LF, VT, FF and CR, whatever the locale. */
static inline bool char_is_space(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool char_is_digit(char c) {
  return c >= '0' && c <= '9';
}

/* Orders by bytes, as memcmp does. */
int str_compare(Str a, Str b);

/* The first occurrence of `part`, or NULL. */
const char *str_find(Str text, Str part);

Str str_trim(Str text);
