/* Chooses what the page keeps of an input that is too large for it. */
#pragma once

#include "html/anchors.h"

typedef struct {
  Anchors centres;  /* the anchors and the first and last row, in order */
  size_t next;      /* the first centre that may be near the next row asked about */
  uint64_t radius;  /* how many rows are kept on either side of a centre */
  size_t row_bytes; /* the most text that is kept of one row */
  size_t bytes;     /* how much text may be kept in all */
} Selection;

Selection selection_make(SpoolSize size, const Anchors *anchors, size_t bytes);
void selection_free(Selection *selection);

/* Call it with rising ordinals. */
bool selection_keeps(Selection *selection, uint64_t ordinal);
