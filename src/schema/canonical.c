#include "schema/canonical.h"

#include "base/hash.h"
#include "schema/decimal.h"
#include "json/keys.h"

static bool is_own_spelling(const JsonNode *value) {
  if (value->type == NODE_NUMBER)
    return !(value->flags & NODE_FRACTION) && value->size <= DECIMAL_PLAIN_DIGITS &&
           !str_equal(json_text(value), STR("-0"));
  return !json_is_container(value) && !(value->flags & NODE_ESCAPED);
}

/* Escapes only what a string without escapes cannot hold, so that such a one is left as it is. */
static void add_string(Buf *out, Str decoded) {
  char *at = buf_reserve(out, 2 * decoded.size + 2);
  *at++ = '"';
  for (size_t i = 0; i < decoded.size; i++) {
    if (decoded.data[i] == '"' || decoded.data[i] == '\\')
      *at++ = '\\';
    *at++ = decoded.data[i];
  }
  *at++ = '"';
  out->size = (size_t)(at - out->data);
}

static void add_value(Canonicalizer *canonicalizer, const JsonNode *value);

static void add_object(Canonicalizer *canonicalizer, const JsonNode *object) {
  const JsonMember *members = json_sorted_members(object, &canonicalizer->arena);
  buf_add_char(&canonicalizer->text, '{');
  for (size_t i = 0; i < object->count; i++) {
    if (i + 1 < object->count && str_equal(members[i].key, members[i + 1].key))
      continue;
    add_string(&canonicalizer->text, members[i].key);
    add_value(canonicalizer, members[i].value);
  }
  buf_add_char(&canonicalizer->text, '}');
}

static void add_value(Canonicalizer *canonicalizer, const JsonNode *value) {
  Buf *out = &canonicalizer->text;
  if (is_own_spelling(value)) {
    buf_add(out, json_text(value));
  } else if (value->type == NODE_STRING) {
    add_string(out, json_decoded(value, &canonicalizer->arena));
  } else if (value->type == NODE_NUMBER) {
    Decimal decimal;
    canonicalizer->is_inexact |= !decimal_read(value, &decimal);
    decimal_add_canonical(out, &decimal);
  } else if (value->type == NODE_OBJECT) {
    add_object(canonicalizer, value);
  } else {
    buf_add_char(out, '[');
    JSON_EACH (element, value) {
      add_value(canonicalizer, element);
      buf_add_char(out, ',');
    }
    buf_add_char(out, ']');
  }
}

Str canonical_spelling(Canonicalizer *canonicalizer, const JsonNode *value) {
  if (is_own_spelling(value))
    return json_text(value);
  canonicalizer->text.size = 0;
  arena_reset(&canonicalizer->arena);
  add_value(canonicalizer, value);
  return buf_str(&canonicalizer->text);
}

const JsonNode *canonical_find_repeat(Canonicalizer *canonicalizer, const JsonNode *array,
                                      size_t *earlier) {
  Arena *arena = &canonicalizer->arena;
  arena_reset(arena);
  Str *spellings = arena_alloc(arena, array->count * sizeof *spellings);
  /* A hash table with linear probing. A slot holds an element's index plus 1, or 0 when free. */
  size_t slot_count = 4;
  while (slot_count < 2 * (size_t)array->count)
    slot_count *= 2;
  uint32_t *slots = arena_zeroed(arena, slot_count * sizeof *slots);

  uint32_t count = 0;
  JSON_EACH (element, array) {
    Str spelling = json_text(element);
    if (!is_own_spelling(element)) {
      canonicalizer->text.size = 0;
      add_value(canonicalizer, element);
      spelling = arena_str(arena, buf_str(&canonicalizer->text));
    }
    size_t slot = hash_bytes(spelling) & (slot_count - 1);
    for (; slots[slot]; slot = (slot + 1) & (slot_count - 1)) {
      *earlier = slots[slot] - 1;
      if (str_equal(spellings[*earlier], spelling))
        return element;
    }
    spellings[count] = spelling;
    slots[slot] = ++count;
  }
  return NULL;
}

void canonicalizer_free(Canonicalizer *canonicalizer) {
  buf_free(&canonicalizer->text);
  arena_free(&canonicalizer->arena);
}
