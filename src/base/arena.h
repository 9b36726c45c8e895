/* Memory for many small things that die together. A zeroed arena is empty. */
#pragma once

#include "base/str.h"

typedef struct {
  struct ArenaBlock *blocks; /* newest first */
  char *next;
  size_t room;
  size_t held; /* bytes taken from malloc */
} Arena;

/* For arena_alloc: goes on in a new block, with room for at least `size` bytes. */
void arena_add_block(Arena *arena, size_t size);

/* Announces that about `size` bytes will be allocated. If that is much, they come from huge pages
 * where the system has them: one takes far less time to map than the 512 that it stands for. */
void arena_expect(Arena *arena, size_t size);

/* Aligned to 8 bytes, and not zeroed. */
__attribute__((returns_nonnull)) static inline void *arena_alloc(Arena *arena, size_t size) {
  size = (size + 7) & ~(size_t)7;
  if (size >= arena->room)
    arena_add_block(arena, size);
  void *bytes = arena->next;
  arena->next += size;
  arena->room -= size;
  return bytes;
}

static inline void *arena_zeroed(Arena *arena, size_t size) {
  return memset(arena_alloc(arena, size), 0, size);
}

void *arena_copy(Arena *arena, const void *data, size_t size) __attribute__((returns_nonnull));

/* A copy of `text` followed by a NUL. */
Str arena_str(Arena *arena, Str text);
const char *arena_printf(Arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Forgets all allocations, keeping one ordinary block for the next round. */
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

#define ARENA_NEW(arena, Type) ((Type *)arena_zeroed(arena, sizeof(Type)))
