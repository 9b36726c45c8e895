/* The end of a backend's stderr, kept so that a finding can quote it. A zeroed one is empty. */
#pragma once

#include "base/arena.h"
#include "base/buf.h"

typedef struct {
  Buf bytes;
} StderrTail;

void stderr_tail_add(StderrTail *tail, Str bytes);
void stderr_tail_free(StderrTail *tail);

/* The last 16 KiB, with secrets masked and without a terminal's colour codes. */
Str stderr_tail_text(const StderrTail *tail, Arena *arena);
