/* Numbers the ids of each kind in order of appearance, and sets timestamps to zero. */
#pragma once

#include "base/map.h"
#include "engine/describe.h"

/* A trait is one thing that can be normalized or kept, such as the "run ids". To ask about one
 * adds it to the map, of bool, as not kept. */
static inline bool trait_is_kept(Map *traits, Str name) {
  return *MAP_PUT(traits, name, bool);
}

/* Start with only `traits` and `marked_keys` set. */
typedef struct {
  Map *traits;
  const Map *marked_keys; /* as numbering_find_marked_keys left them after the last frame */
  Map ids;                /* the new JSON text, by marks_id_key */
  Map mentions; /* the new content of an id that can be known in any text, by its old one */
  Map counts;   /* by kind */
  Arena arena, scratch;
} Numbering;

/* The key that pairs a request with its reply is an id without a mark of its own. This adds the
 * frame's keys for which that does not hold: the pack marks them as something, or computes them. */
void numbering_find_marked_keys(Map *keys, Description description);

/* Appends the frame's text, with each id, clock and masked secret replaced. */
void numbering_add_frame(Numbering *numbering, Buf *out, const JsonNode *frame,
                         Description description);

void numbering_free(Numbering *numbering);
