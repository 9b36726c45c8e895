/* Skips the bytes of a JSON string that need no second look: printable ASCII other than the quote
 * and the backslash. SSE2 and NEON are part of every x86-64 and AArch64 processor, so the choice
 * is safe at compile time. No path reads at or beyond `end`. */
#pragma once

#include <stdint.h>

static inline const char *json_skip_plain_portable(const char *at, const char *end) {
  while (at < end && (signed char)*at >= 0x20 && *at != '"' && *at != '\\')
    at++;
  return at;
}

#if defined(__SSE2__) && !defined(PORTABLE_SCAN)
#include <emmintrin.h>

static inline const char *json_skip_plain(const char *at, const char *end) {
  for (; end - at >= 16; at += 16) {
    __m128i bytes = _mm_loadu_si128((const __m128i *)at);
    /* Compared as signed, the bytes above ASCII are below the space too. */
    __m128i special = _mm_or_si128(_mm_cmplt_epi8(bytes, _mm_set1_epi8(0x20)),
                                   _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                                _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'))));
    unsigned mask = (unsigned)_mm_movemask_epi8(special);
    if (mask)
      return at + __builtin_ctz(mask);
  }
  return json_skip_plain_portable(at, end);
}

#elif defined(__AARCH64EL__) && defined(__ARM_NEON) && !defined(PORTABLE_SCAN)
#include <arm_neon.h>

static inline const char *json_skip_plain(const char *at, const char *end) {
  for (; end - at >= 16; at += 16) {
    int8x16_t bytes = vld1q_s8((const int8_t *)at);
    uint8x16_t special =
        vorrq_u8(vcltq_s8(bytes, vdupq_n_s8(0x20)),
                 vorrq_u8(vceqq_s8(bytes, vdupq_n_s8('"')), vceqq_s8(bytes, vdupq_n_s8('\\'))));
    /* Narrowing leaves four bits for each byte. */
    uint8x8_t nibbles = vshrn_n_u16(vreinterpretq_u16_u8(special), 4);
    uint64_t mask = vget_lane_u64(vreinterpret_u64_u8(nibbles), 0);
    if (mask)
      return at + __builtin_ctzll(mask) / 4;
  }
  return json_skip_plain_portable(at, end);
}

#else
#define json_skip_plain json_skip_plain_portable
#endif
