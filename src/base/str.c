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
  return text.size < part.size ? NULL : memmem(text.data, text.size, part.data, part.size);
}

Str str_trim(Str text) {
  while (text.size && char_is_space(text.data[0]))
    text = str_after(text, 1);
  while (text.size && char_is_space(text.data[text.size - 1]))
    text.size--;
  return text;
}
