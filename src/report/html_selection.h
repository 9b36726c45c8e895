/* Chooses what the page keeps of an input that is too large for it. */
#pragma once

#include "report/html_anchors.h"

typedef struct {
  Anchors centres;  /* in order */
  size_t next;      /* the first that is still within reach */
  uint64_t radius;  /* how many rows are kept on either side of a centre */
  size_t row_bytes; /* the most text that is kept of one row */
  size_t bytes;     /* how much text may be kept in all */
} Selection;

Selection selection_make(SpoolSize size, const Anchors *anchors, size_t bytes);
void selection_free(Selection *selection);

/* Ask in order of the rows. */
bool selection_keeps(Selection *selection, uint64_t ordinal);
