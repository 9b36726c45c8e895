/* Hints for the compiler. Use one for speed only where a profile has shown that it pays. */
#pragma once

#define ALWAYS_INLINE inline __attribute__((always_inline))

/* For the heavy part of a hot function, so that the common part has fewer registers to save. */
#define OUT_OF_LINE __attribute__((noinline))

/* For a parameter that a library's callback must have. */
#define UNUSED __attribute__((unused))
