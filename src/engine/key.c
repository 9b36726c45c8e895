#include "engine/key.h"

#include "engine/compare.h"
#include "engine/iterate.h"

/* Each value is its kind, its size, and then eight bytes, its text, or its items. */
enum { HEAD_SIZE = 1 + sizeof(uint32_t) };

static bool has_text(ValueKind kind) {
  return kind == VALUE_STRING || kind == VALUE_HUGE;
}

/* Writes at `out` unless that is NULL, and returns the size; 0 for what cannot be a key. */
static size_t encode(Machine *machine, Value value, char *out, int nesting) {
  Iterator items = iterate(value);
  if (value_is_sequence(value) && nesting <= LIST_NESTING_MAX)
    value = (Value){.kind = VALUE_LIST, .size = (uint32_t)value_count(value)};
  else if (value.kind == VALUE_JSON || value.kind == VALUE_LIST)
    value =
        (Value){.kind = VALUE_JSON, .integer = (int64_t)value_fingerprint(machine, value, NULL, 0)};
  else if (value_is_absent(value) || value.kind == VALUE_SCHEMA)
    return 0;

  Str body = has_text(value.kind)       ? value_text(value)
             : value.kind == VALUE_LIST ? STR("")
                                        : (Str){(const char *)&value.integer, sizeof value.integer};
  if (out) {
    out[0] = (char)value.kind;
    memcpy(out + 1, &value.size, sizeof value.size);
    if (body.size)
      memcpy(out + HEAD_SIZE, body.data, body.size);
  }
  size_t size = HEAD_SIZE + body.size;
  for (Value item; value.kind == VALUE_LIST && iterator_next(machine, &items, NULL, &item);) {
    size_t item_size = encode(machine, item, out ? out + size : NULL, nesting + 1);
    if (item_size == 0)
      return 0;
    size += item_size;
  }
  return size;
}

Str key_encode_slowly(Machine *machine, Value value) {
  size_t size = value_is_absent(value) ? 0 : encode(machine, value, NULL, 0);
  if (size == 0)
    return (Str){0};
  char *bytes = arena_alloc(&machine->scratch, 1 + size);
  bytes[0] = KEY_ENCODED;
  encode(machine, value, bytes + 1, 0);
  return (Str){bytes, 1 + size};
}

static Value decode(Machine *machine, const char **at) {
  Value value = {.kind = (unsigned char)**at};
  memcpy(&value.size, *at + 1, sizeof value.size);
  *at += HEAD_SIZE;
  if (value.kind == VALUE_LIST) {
    Value list = machine_new_list(machine, value.size);
    for (size_t i = 0; i < list.size; i++)
      list.items[i] = machine->limit ? ABSENT : decode(machine, at);
    return machine_seal_list(machine, list);
  }
  if (has_text(value.kind)) {
    value.text = *at;
    *at += value.size;
    return value;
  }
  memcpy(&value.integer, *at, sizeof value.integer);
  *at += sizeof value.integer;
  return value.kind == VALUE_JSON ? (Value){.kind = VALUE_NULL} : state_live(&value);
}

Value key_decode(Machine *machine, Str key) {
  key = arena_str(&machine->scratch, key);
  if (key.data[0] != KEY_ENCODED)
    return value_string(key);
  const char *at = key.data + 1;
  return decode(machine, &at);
}
