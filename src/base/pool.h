/* Memory for many small things that come and go. The caller says how large a block is when it gives
 * it back, so a block has no header, and either step takes a few instructions. A zeroed pool is
 * empty. */
#pragma once

#include <stdlib.h>

#include "base/arena.h"
#include "base/mem.h"

/* Larger blocks come from malloc. Under AddressSanitizer all do, so that it can watch over them. */
enum { POOL_UNIT = 8, POOL_BLOCK_MAX = 32 * POOL_UNIT };
#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define POOL_IS_WATCHED 1
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(POOL_IS_WATCHED)
#define POOL_HOLDS(size) false
#else
#define POOL_HOLDS(size) ((size) <= POOL_BLOCK_MAX)
#endif

typedef struct {
  Arena arena;
  void *spare[POOL_BLOCK_MAX / POOL_UNIT + 1]; /* by size; each holds the address of the next */
} Pool;

/* Aligned to 8 bytes, and not zeroed. `size` is not 0. */
static inline void *pool_take(Pool *pool, size_t size) {
  if (!POOL_HOLDS(size))
    return mem_alloc(size);
  void **spare = &pool->spare[(size + POOL_UNIT - 1) / POOL_UNIT];
  void *block = *spare;
  if (!block)
    return arena_alloc(&pool->arena, size);
  *spare = *(void **)block;
  return block;
}

static inline void pool_give_back(Pool *pool, void *block, size_t size) {
  if (!POOL_HOLDS(size)) {
    free(block);
    return;
  }
  void **spare = &pool->spare[(size + POOL_UNIT - 1) / POOL_UNIT];
  *(void **)block = *spare;
  *spare = block;
}

/* Every block must have been given back. */
static inline void pool_free(Pool *pool) {
  arena_free(&pool->arena);
}
