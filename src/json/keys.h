/* The keys of an object taken together, in time that no choice of keys makes quadratic. */
#pragma once

#include "json/node.h"

typedef struct {
  Str key; /* decoded */
  const JsonNode *value;
} JsonMember;

/* The object's `count` members, ordered by key and then by position. */
JsonMember *json_sorted_members(const JsonNode *object, Arena *arena);

/* For the scanner: sets NODE_ODD_KEYS where it applies, and returns the first member whose key
 * came earlier in the object, or NULL. */
const JsonNode *json_check_keys(JsonNode *object);
