#include "engine/key.h"

#include "engine/compare.h"
#include "engine/iterate.h"

/* Each value is its kind, its size, and then eight bytes, its text, or its items. */
enum { HEAD_SIZE = 1 + sizeof(uint32_t) };

static bool has_text(ValueKind kind) {
  return kind == VALUE_STRING || kind == VALUE_HUGE;
}

/* A key is written in one go, so the arrays in it become lists first, and whatever else has parts
 * its fingerprint. Gives the size that it will take, or 0 for what cannot be a key. */
static size_t flatten(Machine *machine, Value *value, int nesting);

static ALWAYS_INLINE size_t encoded_size(Machine *machine, Value *value, int nesting) {
  if (has_text(value->kind))
    return HEAD_SIZE + value->size;
  if (value->kind == VALUE_JSON || value->kind == VALUE_LIST)
    return flatten(machine, value, nesting);
  return value_is_absent(*value) || value->kind == VALUE_SCHEMA ? 0
                                                                : HEAD_SIZE + sizeof value->integer;
}

/* The items are the caller's own. */
static ALWAYS_INLINE size_t size_of_items(Machine *machine, Value list, int nesting) {
  size_t size = HEAD_SIZE;
  for (size_t i = 0; i < list.size; i++) {
    size_t item_size = encoded_size(machine, &list.items[i], nesting + 1);
    if (item_size == 0)
      return 0;
    size += item_size;
  }
  return size;
}

static size_t flatten(Machine *machine, Value *value, int nesting) {
  if (!value_is_sequence(*value) || nesting > LIST_NESTING_MAX) {
    *value = (Value){.kind = VALUE_JSON,
                     .integer = (int64_t)value_fingerprint(machine, *value, NULL, 0)};
    return HEAD_SIZE + sizeof value->integer;
  }
  Iterator items = iterate(*value);
  *value = machine_new_list(machine, (size_t)items.count);
  for (size_t i = 0; i < value->size; i++)
    if (!iterator_next(machine, &items, NULL, &value->items[i]))
      return 0;
  return value_is_absent(*value) ? 0 : size_of_items(machine, *value, nesting);
}

/* Returns where it ends. */
static char *encode(char *out, const Value *value) {
  out[0] = (char)value->kind;
  memcpy(out + 1, &value->size, sizeof value->size);
  out += HEAD_SIZE;
  if (has_text(value->kind))
    return value->size ? (char *)memcpy(out, value->text, value->size) + value->size : out;
  if (value->kind != VALUE_LIST)
    return (char *)memcpy(out, &value->integer, sizeof value->integer) + sizeof value->integer;
  for (size_t i = 0; i < value->size; i++)
    out = encode(out, &value->items[i]);
  return out;
}

static Str write_key(Machine *machine, const Value *value, size_t size) {
  if (size == 0)
    return (Str){0};
  char *bytes = arena_alloc(&machine->scratch, 1 + size);
  bytes[0] = KEY_ENCODED;
  encode(bytes + 1, value);
  return (Str){bytes, 1 + size};
}

Str key_encode_slowly(Machine *machine, Value value) {
  size_t size = encoded_size(machine, &value, 0);
  return write_key(machine, &value, size);
}

Value key_of_list(Machine *machine, Value list) {
  Str key = write_key(machine, &list, size_of_items(machine, list, 0));
  return key.data ? key_value(key) : ABSENT;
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
