/* Finds a long common subsequence of two lists of hashes, in time that is close to linear. It is a
 * longest one unless the lists differ in over a thousand places and repeat themselves. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
  const uint64_t *keys;
  size_t count;
} Sequence;

#define NO_MATCH SIZE_MAX

/* For each key of `old`, the index of its match in `new`, or NO_MATCH. The matches rise. The caller
 * frees the result. */
size_t *sequence_match(Sequence old, Sequence new);
