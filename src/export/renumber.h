/* Numbers the ids of each kind in order of appearance, and sets timestamps to zero. */
#pragma once

#include "base/map.h"
#include "engine/describe.h"

/* A trait is one thing that can be normalized or kept, such as the "run ids". To ask about one
 * adds it to the map, of bool, as not kept. */
static inline bool trait_is_kept(Map *traits, Str name) {
  return *MAP_PUT(traits, name, bool);
}

/* Start with only `traits` set. */
typedef struct {
  Map *traits;
  Map ids;      /* the new JSON text, by marks_id_key */
  Map mentions; /* the new content of an id that can be known in any text, by its old one */
  Map counts;   /* by kind */
  Arena arena, scratch;
} Numbering;

/* Appends the frame's text, with each id, clock and masked secret replaced. */
void numbering_add_frame(Numbering *numbering, Buf *out, const JsonNode *frame,
                         Description description);

void numbering_free(Numbering *numbering);
