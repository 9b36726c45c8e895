/* Finds the end of the bytes of a JSON string that need no second look: printable ASCII other than
 * the quote and the backslash. SSE2 and NEON are part of every x86-64 and AArch64 processor, so the
 * choice is safe at compile time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { PLAIN_BLOCK = 16 };

static inline const char *json_skip_plain_portable(const char *at, const char *end) {
  while (at < end && (signed char)*at >= 0x20 && *at != '"' && *at != '\\')
    at++;
  return at;
}

/* Whether the plain bytes end within the PLAIN_BLOCK at `at`; if so, `size` says after how many. */
static inline bool json_plain_block(const char *at, uint32_t *size);

#if defined(__SSE2__) && !defined(PORTABLE_SCAN)
#include <emmintrin.h>

static inline bool json_plain_block(const char *at, uint32_t *size) {
  __m128i bytes = _mm_loadu_si128((const __m128i *)at);
  /* Flipping one bit swaps the quote and the space. Compared as signed, the quote, the control
   * characters and the bytes above ASCII are then the lowest. */
  __m128i high = _mm_cmpgt_epi8(_mm_xor_si128(bytes, _mm_set1_epi8(2)), _mm_set1_epi8(0x20));
  __m128i plain = _mm_andnot_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')), high);
  unsigned others = (unsigned)_mm_movemask_epi8(plain) ^ 0xFFFF;
  *size = others ? (uint32_t)__builtin_ctz(others) : 0;
  return others;
}

#elif defined(__AARCH64EL__) && defined(__ARM_NEON) && !defined(PORTABLE_SCAN)
#include <arm_neon.h>

static inline bool json_plain_block(const char *at, uint32_t *size) {
  int8x16_t bytes = vld1q_s8((const int8_t *)at);
  uint8x16_t special =
      vorrq_u8(vcltq_s8(bytes, vdupq_n_s8(0x20)),
               vorrq_u8(vceqq_s8(bytes, vdupq_n_s8('"')), vceqq_s8(bytes, vdupq_n_s8('\\'))));
  /* Narrowing leaves four bits for each byte. */
  uint8x8_t nibbles = vshrn_n_u16(vreinterpretq_u16_u8(special), 4);
  uint64_t others = vget_lane_u64(vreinterpret_u64_u8(nibbles), 0);
  *size = others ? (uint32_t)__builtin_ctzll(others) / 4 : 0;
  return others;
}

#else
static inline bool json_plain_block(const char *at, uint32_t *size) {
  *size = (uint32_t)(json_skip_plain_portable(at, at + PLAIN_BLOCK) - at);
  return *size < PLAIN_BLOCK;
}
#endif

/* Reads nothing at or beyond `end`. */
static inline const char *json_skip_plain(const char *at, const char *end) {
  for (uint32_t size; end - at >= PLAIN_BLOCK; at += PLAIN_BLOCK)
    if (json_plain_block(at, &size))
      return at + size;
  return json_skip_plain_portable(at, end);
}
