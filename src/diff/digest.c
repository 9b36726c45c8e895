#include "diff/digest.h"

#include "base/hash.h"
#include "view/marks.h"

typedef struct {
  Digester *digester;
  const JsonNode *message;
  ValueDigest *digests;
  Arena *arena;
} Digesting;

/* The text lasts until the next call. */
static Str without_ids(Digester *digester, Str text) {
  if (digester->long_ids.count == 0 || text.size < MARKS_RANDOM_SIZE)
    return text;
  digester->text.size = 0;
  while (text.size) {
    Str word = marks_first_word(text);
    bool is_id = word.size >= MARKS_RANDOM_SIZE && map_find(&digester->long_ids, word);
    buf_add(&digester->text, is_id ? STR("\0") : word);
    text = str_after(text, word.size);
  }
  return buf_str(&digester->text);
}

uint64_t digest_text(Digester *digester, Str text) {
  return hash_bytes(without_ids(digester, text));
}

static uint64_t hash_without_digits(Str text, Arena *arena) {
  char *kept = arena_alloc(arena, text.size + 1);
  size_t size = 0;
  for (size_t i = 0; i < text.size; i++)
    if (!char_is_digit(text.data[i]) && text.data[i] != '.')
      kept[size++] = text.data[i];
  return hash_bytes((Str){kept, size});
}

static void digest_scalar(Digesting *digesting, const JsonNode *value, ValueDigest *digest) {
  Digester *digester = digesting->digester;
  if (value->type == NODE_STRING) {
    Str text = without_ids(digester, json_decoded(value, digesting->arena));
    digest->hash = hash_bytes(text);
    digest->form = hash_without_digits(text, digesting->arena);
  } else if (value->type == NODE_NUMBER) {
    digest->hash = hash_bytes(canonical_spelling(&digester->canonicalizer, value));
  }
}

/* Sums are the same in any order. `named` is the nearest element of a list, at or above `value`. */
static void digest_value(Digesting *digesting, const JsonNode *value, ValueDigest *named) {
  ValueDigest *digest = &digesting->digests[value - digesting->message];
  if (digest->name && digest != named) {
    if (named)
      named->name = digest->name;
    digest->name = NULL;
  }
  if (digest->role != ROLE_PLAIN) {
    digest->hash = digest->form = hash_pair(NODE_OBJECT + 1, 0);
    return;
  }
  digest_scalar(digesting, value, digest);
  uint64_t position = 0;
  JSON_EACH (child, value) {
    ValueDigest *inner = &digesting->digests[child - digesting->message];
    digest_value(digesting, child, value->type == NODE_ARRAY ? inner : named);
    if (value->type == NODE_ARRAY && inner->role == ROLE_COUNT)
      continue;
    position++;
    uint64_t place = value->type == NODE_OBJECT
                         ? hash_bytes(json_decoded_key(child, digesting->arena))
                     : inner->name ? 0
                                   : position;
    digest->hash += hash_pair(place, inner->hash);
    digest->form += hash_pair(place, inner->form);
  }
  if (value->type == NODE_ARRAY && value->count && !position)
    digest->role = ROLE_COUNT;
  digest->hash = hash_pair(value->type, digest->hash);
  digest->form = hash_pair(value->type, digest->form);
}

static void take_mark(Digesting *digesting, const Mark *mark) {
  const JsonNode *value = mark->node;
  ValueDigest *digest = &digesting->digests[value - digesting->message];
  bool is_scalar = value->type == NODE_STRING || value->type == NODE_NUMBER;
  if (mark->kind == MARK_NAME && is_scalar)
    digest->name = value;
  else if (mark->kind == MARK_STREAM)
    digest->role = ROLE_WORDS;
  else if (mark->kind == MARK_CLOCK ||
           (is_scalar && (mark->kind == MARK_COUNTER || mark->kind == MARK_CITES)))
    digest->role = ROLE_COUNT;
  else if (is_scalar && (mark->kind == MARK_ID || mark->kind == MARK_SECRET ||
                         (mark_is_key(mark) && digest->role == ROLE_PLAIN)))
    digest->role = ROLE_ID;
  if (mark->kind == MARK_ID && value->type == NODE_STRING &&
      marks_is_random_word(json_raw_string(value)))
    map_obtain(&digesting->digester->long_ids, json_raw_string(value), 0);
}

ValueDigest *digest_message(Digester *digester, const JsonNode *message, Description description,
                            Arena *arena) {
  Digesting digesting = {digester, message,
                         arena_zeroed(arena, message->span * sizeof(ValueDigest)), arena};
  for (size_t i = 0; i < description.count; i++)
    if (description.marks[i].node)
      take_mark(&digesting, &description.marks[i]);
  digest_value(&digesting, message, NULL);
  return digesting.digests;
}

void digester_free(Digester *digester) {
  map_free(&digester->long_ids);
  canonicalizer_free(&digester->canonicalizer);
  buf_free(&digester->text);
}
