/* Writes the data of one input's diagram, with what its pack says of each frame. page/trace.js
 * describes the data. */
#pragma once

#include "html/selection.h"

typedef struct {
  uint64_t frames, others; /* left out */
  uint64_t clipped;        /* rows whose text is not all there */
  uint64_t bytes;          /* of the text that is there */
  int64_t duration;        /* from the first time to the last, or NO_TIME */
} RowsWritten;

RowsWritten html_add_rows(Buf *out, const CheckResult *result, Spool *spool, Selection *selection);
