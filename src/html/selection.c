#include "html/selection.h"

#include "base/limits.h"

enum { WIDEST_RADIUS = 1000 };

/* How many rows are within `radius` of a centre. The first and the last row are centres. */
static uint64_t rows_within(const Anchors *centres, uint64_t radius) {
  uint64_t rows = 1;
  for (size_t i = 1; i < centres->count; i++)
    rows += MIN_OF(centres->items[i] - centres->items[i - 1], 2 * radius + 1);
  return rows;
}

static void surround_anchors(Selection *selection, SpoolSize size, const Anchors *anchors) {
  Anchors *centres = &selection->centres;
  VEC_PUSH(centres, size.rows - 1);
  VEC_EACH (anchor, anchors)
    if (*anchor != NO_ROW)
      VEC_PUSH(centres, *anchor);
  qsort(centres->items, centres->count, sizeof *centres->items, ordinals_compare);

  uint64_t average_bytes = size.clipped_bytes / size.rows + 1;
  uint64_t affordable = MIN_OF(selection->bytes / average_bytes, LIMIT_HTML_ROWS);
  selection->radius = WIDEST_RADIUS;
  while (selection->radius && rows_within(centres, selection->radius) > affordable)
    selection->radius /= 2;
}

Selection selection_make(SpoolSize size, const Anchors *anchors, size_t bytes) {
  Selection selection = {.radius = size.rows, .bytes = bytes};
  VEC_PUSH(&selection.centres, 0);
  selection.row_bytes = size.bytes <= bytes ? bytes : LIMIT_HTML_CLIPPED_BYTES;
  if (size.rows > LIMIT_HTML_ROWS || size.clipped_bytes > bytes)
    surround_anchors(&selection, size, anchors);
  return selection;
}

void selection_free(Selection *selection) {
  VEC_FREE(&selection->centres);
}

bool selection_keeps(Selection *selection, uint64_t ordinal) {
  const Anchors *centres = &selection->centres;
  while (selection->next < centres->count &&
         centres->items[selection->next] + selection->radius < ordinal)
    selection->next++;
  return selection->next < centres->count &&
         centres->items[selection->next] <= ordinal + selection->radius;
}
