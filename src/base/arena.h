/* Memory for many small things that die together. A zeroed arena is empty. */
#pragma once

#include "base/str.h"

typedef struct {
  struct ArenaBlock *blocks; /* newest first */
  char *next;
  size_t room;
  size_t held; /* bytes taken from malloc */
} Arena;

/* Aligned to 8 bytes, and not zeroed. */
void *arena_alloc(Arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_zeroed(Arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *data, size_t size) __attribute__((returns_nonnull));

/* A copy of `text` followed by a NUL. */
Str arena_str(Arena *arena, Str text);
const char *arena_printf(Arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Forgets all allocations, keeping one ordinary block for the next round. */
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

#define ARENA_NEW(arena, Type) ((Type *)arena_zeroed(arena, sizeof(Type)))
