/* Values as the keys of a table: equal values have equal bytes. A string is its own key. */
#pragma once

#include "engine/machine.h"

/* Starts every key that is not a plain string. UTF-8 has no such byte. */
#define KEY_ENCODED ((char)0xFF)

/* Its `data` is NULL when the value cannot be a key. */
Str key_encode_slowly(Machine *machine, Value value);

/* False, leaving `key` alone, when the value is absent or holds something absent. */
static inline bool key_encode(Machine *machine, Value value, Str *key) {
  bool is_plain = value.kind == VALUE_KEY ||
                  (value.kind == VALUE_STRING && value.size > 0 && value.text[0] != KEY_ENCODED);
  Str bytes = is_plain ? value_text(value) : key_encode_slowly(machine, value);
  if (bytes.data)
    *key = bytes;
  return bytes.data;
}

static inline Value key_value(Str key) {
  return (Value){.kind = VALUE_KEY, .size = (uint32_t)key.size, .text = key.data};
}

/* The list as a VALUE_KEY, or absent. It may change the items, so they must be the caller's own. */
Value key_of_list(Machine *machine, Value list);

/* An array comes back as a list, and an object as null. The value borrows nothing from `key`. */
Value key_decode(Machine *machine, Str key);
