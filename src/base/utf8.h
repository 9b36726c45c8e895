/* UTF-8 as RFC 3629 has it: no overlong forms, no surrogates, nothing above U+10FFFF. */
#pragma once

#include <stdint.h>

#include "base/str.h"

#define UTF8_BOM "\xEF\xBB\xBF"

enum { UTF8_MAX_BYTES = 4, UTF8_REPLACEMENT = 0xFFFD };

static inline bool utf8_is_continuation(char byte) {
  return (byte & 0xC0) == 0x80;
}

/* The size of the character above ASCII that starts `text`, or 0 unless that is whole and valid. */
static ALWAYS_INLINE size_t utf8_wide_size(Str text) {
  if (text.size < 2 || !utf8_is_continuation(text.data[1]))
    return 0;
  /* The first two bytes rule out the overlong forms, the surrogates and what is too high. */
  uint32_t start = (uint32_t)(unsigned char)text.data[0] << 8 | (unsigned char)text.data[1];
  if (start < 0xE000)
    return start >= 0xC280 ? 2 : 0;
  if (text.size < 3 || !utf8_is_continuation(text.data[2]))
    return 0;
  if (start < 0xF000)
    return start >= 0xE0A0 && (start < 0xEDA0 || start > 0xEDBF) ? 3 : 0;
  bool is_whole = text.size >= 4 && utf8_is_continuation(text.data[3]);
  return is_whole && start >= 0xF090 && start <= 0xF48F ? 4 : 0;
}

/* The same for any character, which is also decoded. */
size_t utf8_decode(Str text, uint32_t *code_point);

/* Writes up to UTF8_MAX_BYTES and returns how many. A surrogate is written like any other. */
size_t utf8_encode(uint32_t code_point, char *out);

/* The size of the longest prefix that is valid. */
size_t utf8_valid_size(Str text);

/* How many bytes at the start are ASCII. */
size_t utf8_ascii_size(Str text);

/* The number of characters, taking each byte that is no continuation as the start of one. */
size_t utf8_count(Str text);

/* The first `count` characters, counted likewise. */
Str utf8_prefix(Str text, size_t count);
