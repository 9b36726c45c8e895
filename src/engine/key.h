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

/* The key of a list can be made an item at a time. These give a VALUE_KEY, or absent. */
Value key_begin(Machine *machine, size_t item_count);
Value key_extend(Machine *machine, Str key, Value item);

/* An array comes back as a list, and an object as null. The value borrows nothing from `key`. */
Value key_decode(Machine *machine, Str key);
