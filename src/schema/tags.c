#include "schema/tags.h"

/* Real tags are short and come early. These bounds keep the search cheap in any schema. */
enum { LONGEST_TAG = 64, MOST_PROPERTIES_TRIED = 32 };

static const Check *first_check_past_references(const Subschema *subschema) {
  const Check *check = subschema->checks;
  for (int level = 0; check && check->keyword == KEYWORD_REF && level < TAGS_MOST_LEVELS; level++)
    check = check->reference.target->checks;
  return check;
}

const Check *tags_values_of(const Subschema *subschema) {
  const Check *check = first_check_past_references(subschema);
  return check && check->keyword <= KEYWORD_ENUM ? check : NULL;
}

static const Map *properties_of(const Subschema *branch) {
  static const Map none;
  const Check *check = first_check_past_references(branch);
  return check && check->keyword == KEYWORD_PROPERTIES ? check->members->properties : &none;
}

/* The one string that `property` allows. Empty when it allows more, or is NULL. */
static Str spelling_of(const Property *property) {
  const Check *check = property && property->subschema ? tags_values_of(property->subschema) : NULL;
  if (!check || check->values.types != TYPES_STRING || check->values.spellings->count != 1)
    return (Str){0};
  Str spelling = map_key(check->values.spellings->oldest);
  return spelling.size <= LONGEST_TAG ? spelling : (Str){0};
}

static const MapEntry *first_tag(const Subschema *branch) {
  MapEntry *entry = properties_of(branch)->oldest;
  for (int tried = 0; entry && tried < MOST_PROPERTIES_TRIED; entry = entry->newer, tried++)
    if (entry->key_size <= LONGEST_TAG && spelling_of(map_block(entry)).size)
      return entry;
  return NULL;
}

const Tags *tags_find(Arena *arena, const SubschemaList *branches) {
  const MapEntry *tag = NULL;
  for (size_t i = 0; !tag && i < branches->count; i++)
    tag = first_tag(branches->items[i]);
  if (!tag)
    return NULL;
  Tags *tags = arena_alloc(arena, sizeof *tags + branches->count * sizeof(Str));
  tags->key = json_key(map_key(tag));
  for (size_t i = 0; i < branches->count; i++)
    tags->spellings[i] = spelling_of(map_get(properties_of(branches->items[i]), map_key(tag)));
  return tags;
}
