/* Finds a member or an element of a JSON container. The scanner's nodes can only be searched from
 * the start, so a large container that is searched again and again gets an index. */
#pragma once

#include "engine/machine.h"

/* A container with no more children than this is always searched. */
enum { UNINDEXED_MAX = 32 };

const JsonNode *indexes_search_large(Machine *machine, const JsonNode *object, const JsonKey *key);

/* NULL when `object` is no object or lacks the member. */
static inline const JsonNode *indexes_member(Machine *machine, const JsonNode *object,
                                             const JsonKey *key) {
  return object->count > UNINDEXED_MAX && object->type == NODE_OBJECT
             ? indexes_search_large(machine, object, key)
             : json_find(object, key);
}

/* The array must have that element. */
const JsonNode *indexes_element(Machine *machine, const JsonNode *array, size_t index);

/* The text of a string that has escapes. A long one is decoded only once for an item. */
Str indexes_decoded(Machine *machine, const JsonNode *string);

/* Call before each item: drops the indexes of containers that may be gone. */
void indexes_forget(Machine *machine);

void indexes_free(Machine *machine);
