/* A scanned JSON value, and ways to read it. Nodes lie in one array in document order, each
 * container followed by its children, and point into the text that was scanned. */
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/buf.h"
#include "json/escape.h"

/* NODE_, since jansson has the names JSON_NULL and so on. */
typedef enum {
  NODE_NULL,
  NODE_FALSE,
  NODE_TRUE,
  NODE_NUMBER,
  NODE_STRING,
  NODE_ARRAY,
  NODE_OBJECT,
} NodeType;

enum {
  NODE_ESCAPED = 1,     /* a string that holds a backslash */
  NODE_KEY_ESCAPED = 2, /* a member whose key does */
  NODE_FRACTION = 4,    /* a number written with a point or an exponent */
  NODE_SPACED = 8,      /* a container with white space somewhere between its tokens */
  NODE_ODD_KEYS = 16,   /* an object with an escaped or a repeated key */
};

typedef struct {
  const char *text; /* the value as written, quotes and brackets included */
  uint32_t size;
  uint32_t span;    /* nodes in this value, itself included */
  uint32_t key_gap; /* for a member: from the key's first character to `text` */
  uint32_t key_size;
  uint16_t key_hash;
  uint16_t flags : 5;
  uint16_t depth : 11; /* levels of containers: 0 for a scalar, 1 for [] */
  uint32_t type : 8;
  uint32_t count : 24; /* of elements or members */
} JsonNode;

/* A member name prepared for many look-ups. */
typedef struct {
  Str name;
  uint16_t hash;
} JsonKey;

/* Only a filter ahead of comparing bytes, so it looks at no more than two of them. */
static inline uint16_t json_key_hash(Str name) {
  if (name.size == 0)
    return 0;
  const unsigned char *bytes = (const unsigned char *)name.data;
  uint32_t sample = ((uint32_t)name.size * 9 + bytes[name.size / 2]) * 256 + bytes[name.size - 1];
  return (uint16_t)(sample * 0x9E3779B1U >> 16);
}

static inline JsonKey json_key(Str name) {
  return (JsonKey){name, json_key_hash(name)};
}

/* Declares `child` as each element or member value of `parent`. A scalar has none. */
#define JSON_EACH(child, parent)                                                                   \
  for (const JsonNode *(child) = (parent) + 1; (child) < (parent) + (parent)->span;                \
       (child) += (child)->span)

static inline bool json_is(const JsonNode *node, NodeType type) {
  return node && node->type == type;
}

static inline bool json_is_container(const JsonNode *node) {
  return node->type >= NODE_ARRAY;
}

static inline const char *json_end(const JsonNode *node) {
  return node->text + node->size;
}

static inline Str json_text(const JsonNode *node) {
  return (Str){node->text, node->size};
}

/* A member's key and a string's content as written: without quotes, escapes not decoded. */
static inline Str json_raw_key(const JsonNode *member) {
  return (Str){member->text - member->key_gap, member->key_size};
}

static inline Str json_raw_string(const JsonNode *string) {
  return (Str){string->text + 1, string->size - 2};
}

/* The same, decoded. `arena` is used only when there are escapes. A lone surrogate becomes the
 * three bytes that UTF-8 would give it. */
Str json_decoded_key(const JsonNode *member, Arena *arena);
Str json_decoded(const JsonNode *string, Arena *arena);

/* Whether `node` is a string that decodes to `text`. `node` may be NULL. */
static ALWAYS_INLINE bool json_is_text(const JsonNode *node, Str text) {
  if (!json_is(node, NODE_STRING))
    return false;
  Str raw = json_raw_string(node);
  return node->flags & NODE_ESCAPED ? json_unescapes_to(raw, text) : str_equal(raw, text);
}

__attribute__((cold)) const JsonNode *json_find_among_odd_keys(const JsonNode *object, Str name);

/* For an object without NODE_ODD_KEYS. */
static ALWAYS_INLINE bool json_has_key(const JsonNode *member, const JsonKey *key) {
  return member->key_hash == key->hash && str_equal(json_raw_key(member), key->name);
}

/* NULL when `object` is no object or lacks the member. Of repeated keys the last wins. */
static ALWAYS_INLINE const JsonNode *json_find(const JsonNode *object, const JsonKey *key) {
  if (object->type != NODE_OBJECT)
    return NULL;
  if (object->flags & NODE_ODD_KEYS)
    return json_find_among_odd_keys(object, key->name);
  JSON_EACH (member, object)
    if (json_has_key(member, key))
      return member;
  return NULL;
}

/* The same by name. Here `object` may be NULL. */
const JsonNode *json_named(const JsonNode *object, Str name);

static inline const JsonNode *json_member(const JsonNode *object, const char *name) {
  return json_named(object, str_from(name));
}

/* NULL when `array` is NULL, is no array or is too short. */
const JsonNode *json_element(const JsonNode *array, size_t index);

static inline bool json_is_plain_string(const JsonNode *node) {
  return node->type == NODE_STRING && !(node->flags & NODE_ESCAPED);
}

/* Whether `node` is the usual number: digits alone, too few to overflow. */
static inline bool json_is_count(const JsonNode *node) {
  return node->type == NODE_NUMBER && !(node->flags & NODE_FRACTION) && node->size < 19 &&
         node->text[0] != '-';
}

/* The value of four to eight digits. */
static inline uint64_t json_few_digits(const char *digits, size_t count) {
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
  uint32_t first;
  uint32_t last;
  memcpy(&first, digits, sizeof first);
  memcpy(&last, digits + count - sizeof last, sizeof last);
  /* All of them, after leading zeros. Each step then joins neighbours: two, four and eight. */
  uint64_t word = (uint64_t)first << (64 - 8 * count) | (uint64_t)last << 32;
  word = (word & 0x0F0F0F0F0F0F0F0F) * (10 << 8 | 1) >> 8;
  word = (word & 0x00FF00FF00FF00FF) * (100 << 16 | 1) >> 16;
  return (word & 0x0000FFFF0000FFFF) * (10000ULL << 32 | 1) >> 32;
#else
  uint64_t value = 0;
  for (size_t i = 0; i < count; i++)
    value = value * 10 + ((unsigned char)digits[i] - (uint64_t)'0');
  return value;
#endif
}

static inline uint64_t json_digits(Str digits) {
  size_t done = digits.size % 8;
  uint64_t value = done >= 4 ? json_few_digits(digits.data, done) : 0;
  for (size_t i = 0; done < 4 && i < done; i++)
    value = value * 10 + ((unsigned char)digits.data[i] - (uint64_t)'0');
  for (; done < digits.size; done += 8)
    value = value * 100000000 + json_few_digits(digits.data + done, 8);
  return value;
}

/* False unless `node` is a number written as an integer that fits. `node` may be NULL. */
bool json_int64(const JsonNode *node, int64_t *value);
double json_double(const JsonNode *number);

/* The child of `parent` that is `node` or holds it, and its index. */
const JsonNode *json_child_toward(const JsonNode *parent, const JsonNode *node, size_t *index);

/* Appends the RFC 6901 pointer from `root` to `node`, which is `root` or lies within it. */
void json_add_pointer(Buf *out, const JsonNode *root, const JsonNode *node);

/* Copies a value with its text into `json_clone_size(node)` bytes at `memory`, aligned to 8. The
 * copy starts at `memory`, and has no key. */
size_t json_clone_size(const JsonNode *node);
const JsonNode *json_clone(const JsonNode *node, void *memory);
