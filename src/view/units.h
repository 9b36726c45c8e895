/* Amounts as people read them. Each gives a text that the arena holds. */
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/buf.h"

/* "152 µs", "12.4 ms", "2.40 s" */
const char *units_duration(Arena *arena, int64_t microseconds);
void units_add_duration(Buf *out, int64_t microseconds);

/* "812 B", "12.4 KiB" */
const char *units_size(Arena *arena, uint64_t bytes);
