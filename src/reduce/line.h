/* One record of a draft, and the changes that can be made to its frame. */
#pragma once

#include "base/vec.h"
#include "engine/describe.h"

typedef struct LineList {
  struct Line *line;
  struct LineList *next;
} LineList;

/* New JSON for one value of a frame. Empty `text` removes the member or element. */
typedef struct {
  const JsonNode *value;
  Str text;
} Edit;

typedef VEC(Edit) Edits;

typedef struct Line {
  Str text;          /* without its newline */
  const Item *frame; /* NULL for an event, stderr or noise */
  uint32_t kind;     /* equal for the lines that have one connection, sender and label */

  /* See links.h. */
  LineList *needs, *needed_by;
  LineList *followers;  /* the later frames that carry an id which this one is the first to have */
  struct Line *trigger; /* the other side's latest request, if that was still open */

  struct CounterUse *counters;
  struct EchoUse *echoes;

  bool is_pinned; /* no cut drops it */

  /* The cut that is being put together. */
  bool is_dropped;
  Edits edits;
} Line;

static inline void line_list_add(LineList **list, Line *line, Arena *arena) {
  *list = arena_copy(arena, &(LineList){line, *list}, sizeof(LineList));
}

/* A mark's key, made distinct from those of other connections. */
static inline Str line_key(const Line *line, Str key, Arena *arena) {
  size_t prefix = sizeof line->frame->connection;
  char *bytes = arena_alloc(arena, prefix + key.size);
  memcpy(bytes, &line->frame->connection, prefix);
  if (key.size)
    memcpy(bytes + prefix, key.data, key.size);
  return (Str){bytes, prefix + key.size};
}
