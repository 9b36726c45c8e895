/* Equality of JSON values, through a spelling that equal values share: 1 and 1.0, "a" and "\u0061",
 * objects with their members in any order. Spellings can be hashed, which keeps `enum` and
 * `uniqueItems` linear. A spelling is not JSON, and is never shown. */
#pragma once

#include "json/node.h"

/* Reusable working memory. A zeroed one is ready. */
typedef struct {
  Buf text;
  Arena arena;
  bool is_inexact; /* a number's exponent was past the limit; stays set until the user clears it */
} Canonicalizer;

/* The spelling lasts until the next call. Most scalars are their own, and are not copied. */
Str canonical_spelling(Canonicalizer *canonicalizer, const JsonNode *value);

/* The first element of `array` that equals an earlier one, whose index goes to `earlier`. NULL when
 * all differ. */
const JsonNode *canonical_find_repeat(Canonicalizer *canonicalizer, const JsonNode *array,
                                      size_t *earlier);

void canonicalizer_free(Canonicalizer *canonicalizer);
