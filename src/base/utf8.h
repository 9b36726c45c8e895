/* UTF-8 as RFC 3629 has it: no overlong forms, no surrogates, nothing above U+10FFFF. */
#pragma once

#include <stdint.h>

#include "base/str.h"

#define UTF8_BOM "\xEF\xBB\xBF"

enum { UTF8_MAX_BYTES = 4, UTF8_REPLACEMENT = 0xFFFD };

static inline bool utf8_is_continuation(char byte) {
  return (byte & 0xC0) == 0x80;
}

/* The size of the character that starts `text`, or 0 when that is not whole and valid. */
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
