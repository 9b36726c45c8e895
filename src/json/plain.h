/* Finds the end of the *plain* bytes of a JSON string, which need no second look: printable ASCII
 * other than the quote and the backslash. */
#pragma once

#include "base/block.h"

/* One bit for each byte of the block at `at` that is not plain. */
static ALWAYS_INLINE uint32_t json_special_bytes(const char *at) {
  Block bytes = block_at(at);
  /* Flipping one bit swaps the quote and the space. The quote, the control characters and the bytes
   * above ASCII are then the lowest. */
  return block_mask(((bytes ^ 2) > ' ') ^ (bytes == '\\')) ^ BLOCK_ALL;
}

/* Reads nothing at or beyond `end`. */
static inline const char *json_skip_plain(const char *at, const char *end) {
  for (; end - at >= BLOCK_SIZE; at += BLOCK_SIZE) {
    uint32_t special = json_special_bytes(at);
    if (special)
      return at + mask_first(special);
  }
  while (at < end && (signed char)*at >= ' ' && *at != '"' && *at != '\\')
    at++;
  return at;
}
