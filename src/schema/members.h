/* A walk over an object's members as the receiver of the JSON sees them: keys are decoded, and of
 * a repeated key only the last counts. */
#pragma once

#include "json/keys.h"

typedef struct {
  const JsonNode *next, *end; /* in an ordinary object */
  const JsonMember *sorted;   /* in one with NODE_ODD_KEYS: those still to come */
  size_t sorted_count;
  Arena arena;
} MemberWalk;

static ALWAYS_INLINE MemberWalk members_start(const JsonNode *object) {
  if (!(object->flags & NODE_ODD_KEYS))
    return (MemberWalk){.next = object + 1, .end = object + object->span};
  Arena arena = {0};
  const JsonMember *sorted = json_sorted_members(object, &arena);
  return (MemberWalk){.sorted = sorted, .sorted_count = object->count, .arena = arena};
}

/* False when there are no more. The key lasts until members_finish. */
static ALWAYS_INLINE bool members_next(MemberWalk *walk, JsonMember *member) {
  if (walk->next != walk->end) {
    *member = (JsonMember){json_raw_key(walk->next), walk->next};
    walk->next += walk->next->span;
    return true;
  }
  while (walk->sorted_count) {
    *member = *walk->sorted++;
    if (--walk->sorted_count == 0 || !str_equal(member->key, walk->sorted->key))
      return true;
  }
  return false;
}

static ALWAYS_INLINE void members_finish(MemberWalk *walk) {
  if (walk->sorted) {
    Arena arena = walk->arena; /* a copy, so that the walk itself can stay in registers */
    arena_free(&arena);
  }
}

/* A member's key as a string of its own. */
static inline JsonNode member_name(const JsonNode *member) {
  return (JsonNode){.text = json_raw_key(member).data - 1,
                    .size = member->key_size + 2,
                    .span = 1,
                    .type = NODE_STRING,
                    .flags = member->flags & NODE_KEY_ESCAPED ? NODE_ESCAPED : 0};
}
