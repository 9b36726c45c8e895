#include "engine/key.h"

#include "engine/compare.h"
#include "engine/iterate.h"

/* Each value starts with a byte that has its kind and a number, which if it is LONG follows in four
 * more. The number is the size of a text or a list, whose bytes or items come next. Of any other
 * value it is how many bytes of its word come next, the zeros at the top being left out. A row adds
 * its generation. */
enum { KIND_BITS = 4, LONG = 15, HEAD_SIZE = 1 + sizeof(uint32_t) };

static bool has_text(ValueKind kind) {
  return kind == VALUE_STRING || kind == VALUE_HUGE;
}

/* A key is written in one go, so the arrays in it become lists first, and whatever else has parts
 * its fingerprint. Gives the most bytes that it will take, or 0 for what cannot be a key. */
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

static ALWAYS_INLINE char *encode_head(char *out, ValueKind kind, uint32_t number) {
  *out++ = (char)(kind | MIN_OF(number, (uint32_t)LONG) << KIND_BITS);
  return number < LONG ? out : (char *)memcpy(out, &number, sizeof number) + sizeof number;
}

/* These return where they end. */
static char *encode_list(char *out, const Value *list);

static ALWAYS_INLINE char *encode(char *out, const Value *value) {
  if (has_text(value->kind))
    return str_copy(encode_head(out, value->kind, value->size), value_text(*value));
  if (value->kind == VALUE_LIST)
    return encode_list(out, value);
  char *head = out++;
  for (uint64_t word = (uint64_t)value->integer; word; word >>= 8)
    *out++ = (char)word;
  encode_head(head, value->kind, (uint32_t)(out - head - 1));
  if (value->kind == VALUE_ROW)
    out = (char *)memcpy(out, &value->size, sizeof value->size) + sizeof value->size;
  return out;
}

static char *encode_list(char *out, const Value *list) {
  out = encode_head(out, VALUE_LIST, list->size);
  for (size_t i = 0; i < list->size; i++)
    out = encode(out, &list->items[i]);
  return out;
}

static ALWAYS_INLINE Str append(Machine *machine, Str start, Value *value, int nesting) {
  size_t size = encoded_size(machine, value, nesting);
  if (size == 0)
    return (Str){0};
  char *bytes = arena_alloc(&machine->scratch, start.size + size);
  return str_between(bytes, encode(str_copy(bytes, start), value));
}

Str key_encode_slowly(Machine *machine, Value value) {
  return append(machine, (Str){&(char){KEY_ENCODED}, 1}, &value, 0);
}

Value key_begin(Machine *machine, size_t item_count) {
  char *bytes = arena_alloc(&machine->scratch, 1 + HEAD_SIZE);
  bytes[0] = KEY_ENCODED;
  return key_value(str_between(bytes, encode_head(bytes + 1, VALUE_LIST, (uint32_t)item_count)));
}

Value key_extend(Machine *machine, Str key, Value item) {
  key = append(machine, key, &item, 1);
  return key.data ? key_value(key) : ABSENT;
}

static uint32_t decode_size(const char **at) {
  uint32_t size;
  memcpy(&size, *at, sizeof size);
  *at += sizeof size;
  return size;
}

static Value decode(Machine *machine, const char **at) {
  unsigned head = (unsigned char)*(*at)++;
  Value value = {.kind = head & ((1 << KIND_BITS) - 1), .size = head >> KIND_BITS};
  if (value.size == LONG)
    value.size = decode_size(at);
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
  uint64_t word = 0;
  for (size_t i = 0; i < value.size; i++)
    word |= (uint64_t)(unsigned char)*(*at)++ << 8 * i;
  value.integer = (int64_t)word;
  value.size = value.kind == VALUE_ROW ? decode_size(at) : 0;
  return value.kind == VALUE_JSON ? (Value){.kind = VALUE_NULL} : state_live(&value);
}

Value key_decode(Machine *machine, Str key) {
  key = arena_str(&machine->scratch, key);
  if (key.data[0] != KEY_ENCODED)
    return value_string(key);
  const char *at = key.data + 1;
  return decode(machine, &at);
}
