/* The branches of a union are often objects that are told apart by a *tag*: a member, such as
 * "kind", for which each has a `const` of its own. One look at that member then rules out the
 * others. */
#pragma once

#include "schema/subschema.h"

/* How many references to look through for what a branch is like. */
enum { TAGS_MOST_LEVELS = 16 };

typedef struct Tags {
  JsonKey key;
  Str spellings[]; /* by branch: the string that it asks for, with its quotes; may be empty */
} Tags;

/* The `const` or `enum` that a subschema starts with, or leads straight to. NULL if none. */
const Check *tags_values_of(const Subschema *subschema);

/* For the branches of a usable schema. NULL when none has a tag. */
const Tags *tags_find(Arena *arena, const SubschemaList *branches);

/* The tag of a value as it is spelled. Empty when it cannot be told at a glance. */
static inline Str tags_read(const Tags *tags, const JsonNode *value) {
  const JsonNode *member = json_find(value, &tags->key);
  return member && json_is_plain_string(member) ? json_text(member) : (Str){0};
}

/* `tag` comes from tags_read. `tags` may be NULL if that is empty. */
static inline bool tags_rule_out(const Tags *tags, size_t branch, Str tag) {
  return tag.size && tags->spellings[branch].size && !str_equal(tags->spellings[branch], tag);
}
