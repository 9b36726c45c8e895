#include "base/str.h"

#include "base/mem.h"

int str_compare(Str a, Str b) {
  size_t shared = MIN_OF(a.size, b.size);
  int order = shared ? memcmp(a.data, b.data, shared) : 0;
  return order ? order : (a.size > b.size) - (a.size < b.size);
}

const char *str_find(Str text, Str part) {
  if (part.size == 0)
    return text.data ? text.data : "";
  /* Where its first byte is rare, as it mostly is, memchr gets there much sooner than memmem. */
  const char *first = text.size ? memchr(text.data, part.data[0], text.size) : NULL;
  return first ? memmem(first, text.size - (size_t)(first - text.data), part.data, part.size)
               : NULL;
}

Str str_trim(Str text) {
  while (text.size && char_is_space(text.data[0]))
    text = str_after(text, 1);
  while (text.size && char_is_space(text.data[text.size - 1]))
    text.size--;
  return text;
}
