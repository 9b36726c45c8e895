/* What every unit test includes: cmocka, and seeded randomness. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* base/failure.h has its own fail(), which cmocka's fail_msg must not reach. */
#undef fail
#undef fail_msg
#define fail_msg(...) (print_error(__VA_ARGS__), print_error("\n"), _fail(__FILE__, __LINE__))

#include "base/str.h"

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define assert_str(actual, expected) assert_same_str(actual, str_from(expected), __FILE__, __LINE__)

static inline void assert_same_str(Str actual, Str expected, const char *file, int line) {
  if (str_equal(actual, expected))
    return;
  print_error("\"%.*s\" != \"%.*s\"\n", STR_ARG(actual), STR_ARG(expected));
  _fail(file, line);
}

/* The next number below `bound` from a linear congruential sequence. */
static inline uint32_t random_below(uint64_t *seed, uint32_t bound) {
  *seed = *seed * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(*seed >> 33) % bound;
}
