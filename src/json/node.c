#include "json/node.h"

#include <stdlib.h>

static Str decoded(Str raw, bool is_escaped, Arena *arena) {
  if (!is_escaped)
    return raw;
  char *text = arena_alloc(arena, raw.size);
  return (Str){text, json_unescape(raw, text)};
}

Str json_decoded_key(const JsonNode *member, Arena *arena) {
  return decoded(json_raw_key(member), member->flags & NODE_KEY_ESCAPED, arena);
}

Str json_decoded(const JsonNode *string, Arena *arena) {
  return decoded(json_raw_string(string), string->flags & NODE_ESCAPED, arena);
}

const JsonNode *json_find_among_odd_keys(const JsonNode *object, Str name) {
  const JsonNode *found = NULL;
  JSON_EACH (member, object)
    if (json_unescapes_to(json_raw_key(member), name))
      found = member;
  return found;
}

const JsonNode *json_named(const JsonNode *object, Str name) {
  JsonKey key = json_key(name);
  return object ? json_find(object, &key) : NULL;
}

const JsonNode *json_element(const JsonNode *array, size_t index) {
  if (!json_is(array, NODE_ARRAY) || index >= array->count)
    return NULL;
  const JsonNode *element = array + 1;
  if (array->span == array->count + 1U)
    return element + index;
  while (index-- > 0)
    element += element->span;
  return element;
}

bool json_int64(const JsonNode *node, int64_t *value) {
  if (!json_is(node, NODE_NUMBER) || node->flags & NODE_FRACTION)
    return false;
  bool is_negative = node->text[0] == '-';
  if (node->size - is_negative > 19) /* up to 19 digits cannot overflow 64 unsigned bits */
    return false;
  uint64_t magnitude = json_digits(str_after(json_text(node), is_negative));
  if (magnitude > (uint64_t)INT64_MAX + is_negative)
    return false;
  *value = (int64_t)(is_negative ? 0 - magnitude : magnitude);
  return true;
}

double json_double(const JsonNode *number) {
  Buf text = {0};
  buf_add(&text, json_text(number));
  double value = strtod(buf_cstr(&text), NULL);
  buf_free(&text);
  return value;
}

static void add_pointer_key(Buf *out, const JsonNode *member) {
  Arena arena = {0};
  Str key = json_decoded_key(member, &arena);
  for (size_t i = 0; i < key.size; i++) {
    char c = key.data[i];
    buf_add(out, c == '~' ? STR("~0") : c == '/' ? STR("~1") : (Str){&c, 1});
  }
  arena_free(&arena);
}

const JsonNode *json_child_toward(const JsonNode *parent, const JsonNode *node, size_t *index) {
  const JsonNode *child = parent + 1;
  for (*index = 0; node >= child + child->span; ++*index)
    child += child->span;
  return child;
}

void json_add_pointer(Buf *out, const JsonNode *root, const JsonNode *node) {
  while (root != node) {
    size_t index;
    const JsonNode *child = json_child_toward(root, node, &index);
    buf_add_char(out, '/');
    if (root->type == NODE_OBJECT)
      add_pointer_key(out, child);
    else
      buf_printf(out, "%zu", index);
    root = child;
  }
}

size_t json_clone_size(const JsonNode *node) {
  return node->span * sizeof *node + node->size;
}

const JsonNode *json_clone(const JsonNode *node, void *memory) {
  JsonNode *copy = memory;
  char *text = memcpy(copy + node->span, node->text, node->size);
  for (size_t i = 0; i < node->span; i++) {
    copy[i] = node[i];
    copy[i].text = text + (node[i].text - node->text);
  }
  copy->key_gap = copy->key_size = 0;
  return copy;
}
