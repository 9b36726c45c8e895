/* Sixteen bytes that are examined at once, with the compiler's vector extension. Comparing a Block
 * with a byte gives a Block of all-ones where the comparison holds, and block_mask turns that into
 * bits. Bytes are signed, so those above ASCII are below 0.
 *
 * SSE2 and NEON are part of every x86-64 and AArch64 processor, so the choice between them is safe
 * at compile time. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/hints.h"

enum { BLOCK_SIZE = 16, BLOCK_ALL = 0xFFFF /* the mask of every byte */ };

typedef signed char Block __attribute__((vector_size(BLOCK_SIZE)));

/* The bytes need no alignment. */
static ALWAYS_INLINE Block block_at(const char *bytes) {
  Block block;
  memcpy(&block, bytes, sizeof block);
  return block;
}

/* The same where fewer bytes may be left before `end`. NULs stand in for the others. */
static ALWAYS_INLINE Block block_before(const char *bytes, const char *end) {
  if (end - bytes >= BLOCK_SIZE)
    return block_at(bytes);
  char padded[BLOCK_SIZE] = {0};
  memcpy(padded, bytes, (size_t)(end - bytes));
  return block_at(padded);
}

/* One bit for each byte of a comparison's result, the lowest for the first. */
static ALWAYS_INLINE uint32_t block_mask(Block comparison);

#if defined(__SSE2__) && !defined(PORTABLE_SCAN)
#include <emmintrin.h>

static ALWAYS_INLINE uint32_t block_mask(Block comparison) {
  return (uint32_t)_mm_movemask_epi8((__m128i)comparison);
}

#elif defined(__AARCH64EL__) && defined(__ARM_NEON) && !defined(PORTABLE_SCAN)
#include <arm_neon.h>

static ALWAYS_INLINE uint32_t block_mask(Block comparison) {
  const uint8x16_t weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
  uint8x16_t bits = vandq_u8((uint8x16_t)comparison, weights);
  return vaddvq_u16((uint16x8_t)vzip1q_u8(bits, vextq_u8(bits, bits, 8)));
}

#else
static ALWAYS_INLINE uint32_t block_mask(Block comparison) {
  uint32_t mask = 0;
  for (int i = 0; i < BLOCK_SIZE; i++)
    mask |= (uint32_t)(comparison[i] & 1) << i;
  return mask;
}
#endif

/* The index of the first byte whose bit is set. `mask` is not 0. */
static ALWAYS_INLINE uint32_t mask_first(uint32_t mask) {
  return (uint32_t)__builtin_ctz(mask);
}
