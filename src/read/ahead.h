/* Produces items on a thread of its own, and hands them over in batches. A frame's text is not
 * copied: a batch takes over the buffer that it was read into. */
#pragma once

#include "read/items.h"

typedef struct Ahead Ahead;

/* How far reading had come. */
typedef struct {
  InputFacts facts;
  uint64_t file_bytes, text_bytes;
} ReadProgress;

ReadProgress progress_of(const Items *items);

/* `items` belongs to the thread until ahead_stop. NULL when no thread can be started. */
Ahead *ahead_start(Items *items);

/* As reader_next, which must not be called again after any status but READ_OK. */
ReadStatus ahead_next(Ahead *ahead, Item *item, ReadProgress *progress, Failure *failure);

void ahead_stop(Ahead *ahead);
