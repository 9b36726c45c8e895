#include "base/arena.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "base/buf.h"
#include "base/mem.h"

enum { FIRST_BLOCK = 4096, LARGEST_ORDINARY_BLOCK = 1 << 20, HUGE_PAGE = 2 << 20 };

typedef struct ArenaBlock {
  struct ArenaBlock *older;
  size_t size;
  char bytes[];
} ArenaBlock;

static void start_block(Arena *arena, ArenaBlock *block) {
  block->older = arena->blocks;
  *arena = (Arena){block, block->bytes, block->size, arena->held + block->size};
}

void arena_add_block(Arena *arena, size_t size) {
  /* One that has grown large is likely to grow further. */
  if (arena->held >= HUGE_PAGE && size < HUGE_PAGE / 2) {
    arena_expect(arena, HUGE_PAGE);
    return;
  }
  size_t ordinary = MIN_OF(arena->held + FIRST_BLOCK, (size_t)LARGEST_ORDINARY_BLOCK);
  size_t block_size = MAX_OF(size, ordinary);
  ArenaBlock *block = mem_alloc(sizeof *block + block_size);
  block->size = block_size;
  start_block(arena, block);
}

void arena_expect(Arena *arena, size_t size) {
  if (size < HUGE_PAGE / 4)
    return;
  size_t whole = (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
  ArenaBlock *block = aligned_alloc(HUGE_PAGE, whole);
  if (!block)
    mem_exhausted();
#ifdef MADV_HUGEPAGE
  (void)madvise(block, whole, MADV_HUGEPAGE);
#endif
  block->size = whole - sizeof *block;
  start_block(arena, block);
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
  void *copy = arena_alloc(arena, size);
  return size ? memcpy(copy, data, size) : copy;
}

Str arena_str(Arena *arena, Str text) {
  char *copy = arena_alloc(arena, text.size + 1);
  if (text.size)
    memcpy(copy, text.data, text.size);
  copy[text.size] = '\0';
  return (Str){copy, text.size};
}

const char *arena_printf(Arena *arena, const char *format, ...) {
  Buf text = {0};
  va_list args;
  va_start(args, format);
  buf_vprintf(&text, format, args);
  va_end(args);
  Str copy = arena_str(arena, buf_str(&text));
  buf_free(&text);
  return copy.data;
}

void arena_reset(Arena *arena) {
  ArenaBlock *kept = arena->blocks;
  if (!kept || kept->size > LARGEST_ORDINARY_BLOCK) {
    arena_free(arena);
    return;
  }
  arena->blocks = kept->older;
  arena_free(arena);
  start_block(arena, kept);
}

void arena_free(Arena *arena) {
  for (ArenaBlock *block = arena->blocks, *older; block; block = older) {
    older = block->older;
    free(block);
  }
  *arena = (Arena){0};
}
