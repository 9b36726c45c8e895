/* Hints for the compiler. Use one for speed only where a profile has shown that it pays. */
#pragma once

#define ALWAYS_INLINE inline __attribute__((always_inline))

/* For the heavy part of a hot function, so that the common part has fewer registers to save. */
#define OUT_OF_LINE __attribute__((noinline))

/* For a test in a hot loop, so that the usual case runs straight through. */
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* For a parameter that a library's callback must have. */
#define UNUSED __attribute__((unused))
