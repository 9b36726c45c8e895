#include "json/keys.h"

#include <stdlib.h>

enum { COMPARE_PAIRS_MAX = 24 };

static int compare_members(const void *left, const void *right) {
  const JsonMember *a = left;
  const JsonMember *b = right;
  int order = str_compare(a->key, b->key);
  return order ? order : (a->value > b->value) - (a->value < b->value);
}

JsonMember *json_sorted_members(const JsonNode *object, Arena *arena) {
  JsonMember *members = arena_alloc(arena, object->count * sizeof *members);
  size_t count = 0;
  JSON_EACH (member, object)
    members[count++] = (JsonMember){json_decoded_key(member, arena), member};
  qsort(members, count, sizeof *members, compare_members);
  return members;
}

static const JsonNode *repeated_by_sorting(const JsonNode *object) {
  Arena arena = {0};
  const JsonMember *members = json_sorted_members(object, &arena);
  const JsonNode *first = NULL;
  for (size_t i = 1; i < object->count; i++)
    if (str_equal(members[i - 1].key, members[i].key) && (!first || members[i].value < first))
      first = members[i].value;
  arena_free(&arena);
  return first;
}

static const JsonNode *repeated_by_pairs(const JsonNode *object) {
  JSON_EACH (member, object)
    for (const JsonNode *earlier = object + 1; earlier < member; earlier += earlier->span)
      if (earlier->key_hash == member->key_hash &&
          str_equal(json_raw_key(earlier), json_raw_key(member)))
        return member;
  return NULL;
}

const JsonNode *json_check_keys(JsonNode *object) {
  bool has_escapes = false;
  JSON_EACH (member, object)
    has_escapes |= member->flags & NODE_KEY_ESCAPED;
  const JsonNode *repeated = has_escapes || object->count > COMPARE_PAIRS_MAX
                                 ? repeated_by_sorting(object)
                                 : repeated_by_pairs(object);
  if (has_escapes || repeated)
    object->flags |= NODE_ODD_KEYS;
  return repeated;
}
