/* JSON numbers at their exact value, however many digits they have. As doubles, 0.07 would be no
 * multiple of 0.01, and integers past 2^53 would compare equal to their neighbours. */
#pragma once

#include "json/node.h"

/* The number is 0.DIGITS times 10 to the power of `magnitude`. It borrows the node's text. */
typedef struct {
  Str digits;        /* from the first that is not 0 to the last; the point may lie among them */
  int64_t count;     /* of the digits, without the point; 0 for zero */
  int64_t magnitude; /* for 1 or more, the number of digits before the point */
  bool is_negative;  /* never for zero */
} Decimal;

/* False when the exponent has more than LIMIT_SCHEMA_EXPONENT_DIGITS digits. */
bool decimal_read(const JsonNode *number, Decimal *decimal);

/* Less than 0, 0 or more than 0, as `a` is to `b`. */
int decimal_compare(const Decimal *a, const Decimal *b);

static inline bool decimal_is_integer(const Decimal *decimal) {
  return decimal->count <= decimal->magnitude;
}

/* For an integer that is not negative. SIZE_MAX stands for any that is too large to be a size. */
size_t decimal_to_size(const Decimal *decimal);

/* `divisor` is not zero, and has at most LIMIT_SCHEMA_DIVISOR_DIGITS digits. */
bool decimal_is_multiple(const Decimal *decimal, const Decimal *divisor);

/* An integer of up to this many digits is spelled in full by decimal_add_canonical. */
enum { DECIMAL_PLAIN_DIGITS = 20 };

/* Appends a spelling that equal numbers share, and no others. */
void decimal_add_canonical(Buf *out, const Decimal *decimal);
