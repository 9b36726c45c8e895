#include "engine/string_functions.h"

#include "base/base64.h"
#include "base/block.h"
#include "base/hash.h"
#include "base/space.h"
#include "base/timestamp.h"
#include "base/utf8.h"
#include "json/scan.h"

static Str read_text(Machine *machine, const Value *string) {
  return value_text(function_read(machine, string));
}

Value string_bytes(UNUSED Machine *machine, const Value *const *in) {
  return value_integer(in[0]->size);
}

Value string_number(Machine *machine, const Value *const *in) {
  Str text = read_text(machine, in[0]);
  JsonDoc doc = {0};
  bool is_number = json_scan(&doc, text) == SCAN_OK && doc.nodes->type == NODE_NUMBER &&
                   doc.nodes->size == text.size;
  Value number = is_number ? machine_value_of(machine, doc.nodes) : ABSENT;
  json_doc_free(&doc);
  return number;
}

Value string_timestamp(Machine *machine, const Value *const *in) {
  Str text = read_text(machine, in[0]);
  int64_t microseconds;
  return timestamp_parse(text, &microseconds) ? value_integer(microseconds) : ABSENT;
}

Value string_lower(Machine *machine, const Value *const *in) {
  Str text = read_text(machine, in[0]);
  char *copy = arena_alloc(&machine->scratch, text.size + BLOCK_SIZE);
  for (size_t i = 0; i < text.size; i += BLOCK_SIZE) {
    Block bytes = block_before(text.data + i, text.data + text.size);
    bytes |= (bytes >= 'A') & (bytes <= 'Z') & ('a' - 'A');
    memcpy(copy + i, &bytes, sizeof bytes);
  }
  return value_string((Str){copy, text.size});
}

Value string_from_base64(Machine *machine, const Value *const *in) {
  Str text = read_text(machine, in[0]);
  Buf bytes = {0};
  Value decoded = base64_decode(text, &bytes)
                      ? value_string(arena_str(&machine->scratch, buf_str(&bytes)))
                      : ABSENT;
  buf_free(&bytes);
  return decoded;
}

Value string_split(Machine *machine, const Value *const *in) {
  Str text = read_text(machine, in[0]);
  Str separator = value_text(*in[1]);
  if (separator.size == 0)
    return ABSENT;
  size_t count = 1;
  Str rest = text;
  for (const char *found; (found = str_find(rest, separator)); count++)
    rest = str_after(rest, (size_t)(found - rest.data) + separator.size);
  Value list = machine_new_list(machine, count);
  for (size_t i = 0; i < list.size; i++) {
    const char *found = str_find(text, separator);
    list.items[i] = value_string(found ? str_between(text.data, found) : text);
    if (found)
      text = str_after(text, list.items[i].size + separator.size);
  }
  return list;
}

Value string_trim(Machine *machine, const Value *const *in) {
  return value_string(str_trim(read_text(machine, in[0])));
}

Value string_without_space(Machine *machine, const Value *const *in) {
  Str text = read_text(machine, in[0]);
  return value_string(space_remove(text, arena_alloc(&machine->scratch, text.size)));
}

Value string_starts_with(UNUSED Machine *machine, const Value *const *in) {
  return value_boolean(str_starts_with(value_text(*in[0]), value_text(*in[1])));
}

Value string_ends_with(UNUSED Machine *machine, const Value *const *in) {
  return value_boolean(str_ends_with(value_text(*in[0]), value_text(*in[1])));
}

Value string_contains(Machine *machine, const Value *const *in) {
  return value_boolean(str_find(read_text(machine, in[0]), value_text(*in[1])));
}

/* A character beyond 16 bits counts as its two surrogates, since a JavaScript sender may put those
 * in different pieces. */
static uint64_t hash_text(uint64_t hash, Str text) {
  size_t hashed = 0;
  for (size_t i = utf8_ascii_size(text); i < text.size; i++) {
    uint32_t c;
    if ((unsigned char)text.data[i] < 0xF0 || !utf8_decode(str_after(text, i), &c))
      continue;
    char pair[2 * UTF8_MAX_BYTES];
    size_t size = utf8_encode(0xD800 + ((c - 0x10000) >> 10), pair);
    size += utf8_encode(0xDC00 + (c & 0x3FF), pair + size);
    hash = hash_running(hash, (Str){text.data + hashed, i - hashed});
    hash = hash_running(hash, (Str){pair, size});
    hashed = i + UTF8_MAX_BYTES;
  }
  return hash_running(hash, str_after(text, hashed));
}

Value string_hash(Machine *machine, const Value *const *in) {
  uint64_t hash = in[0]->kind == VALUE_INTEGER ? (uint64_t)in[0]->integer : 1;
  return value_integer((int64_t)hash_text(hash, read_text(machine, in[1])));
}
