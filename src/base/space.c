#include "base/space.h"

#include <stdint.h>

static char *copy_portably(Str text, char *out) {
  for (size_t i = 0; i < text.size; i++) {
    *out = text.data[i];
    out += !char_is_space(*out);
  }
  return out;
}

#if defined(__x86_64__) && !defined(PORTABLE_SCAN)
#include <immintrin.h>

/* By a mask of the spaces among eight bytes: where the others are, and how many. */
static uint8_t places[256][8], counts[256];

__attribute__((constructor)) static void fill_tables(void) {
  for (unsigned spaces = 0; spaces < 256; spaces++)
    for (uint8_t location = 0; location < 8; location++)
      if (!(spaces >> location & 1))
        places[spaces][counts[spaces]++] = location;
}

__attribute__((target("ssse3"))) static char *copy_by_shuffling(Str text, char *out) {
  for (; text.size >= 8; text = str_after(text, 8)) {
    __m128i bytes = _mm_loadl_epi64((const __m128i *)text.data);
    __m128i controls = _mm_and_si128(_mm_cmpgt_epi8(bytes, _mm_set1_epi8('\t' - 1)),
                                     _mm_cmplt_epi8(bytes, _mm_set1_epi8('\r' + 1)));
    int spaces =
        _mm_movemask_epi8(_mm_or_si128(controls, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(' '))));
    __m128i kept = _mm_shuffle_epi8(bytes, _mm_loadl_epi64((const __m128i *)places[spaces]));
    _mm_storel_epi64((__m128i *)out, kept);
    out += counts[spaces];
  }
  return copy_portably(text, out);
}

Str space_remove(Str text, char *out) {
  return str_between(out, __builtin_cpu_supports("ssse3") ? copy_by_shuffling(text, out)
                                                          : copy_portably(text, out));
}

#else
Str space_remove(Str text, char *out) {
  return str_between(out, copy_portably(text, out));
}
#endif
