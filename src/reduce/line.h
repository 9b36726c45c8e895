/* One record of a draft, and the changes that can be made to its frame. */
#pragma once

#include "view/marks.h"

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
  bool is_movable;   /* the pack says that the client may send it at any moment */

  /* See links.h. */
  LineList *needs, *needed_by; /* the latest first */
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
