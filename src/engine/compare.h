/* Equality, order and fingerprints of values. A list and an array with equal items are equal, and
 * the order of an object's members does not count. */
#pragma once

#include "engine/machine.h"

bool values_equal_slowly(Machine *machine, Value a, Value b);

/* False when either is absent. */
static ALWAYS_INLINE bool values_equal(Machine *machine, Value a, Value b) {
  if (a.kind == VALUE_STRING)
    return b.kind == VALUE_STRING && str_equal(value_text(a), value_text(b));
  if (a.kind == VALUE_INTEGER)
    return b.kind == VALUE_INTEGER && a.integer == b.integer;
  return values_equal_slowly(machine, a, b);
}

/* Sets `order` as memcmp would. False unless both are numbers or both are strings. */
bool values_order(Value a, Value b, int *order);

/* The nearest double to a number. */
double value_real(Value number);

/* Equal for equal values, leaving out those parts of `value` that are among `omitted`. */
uint64_t value_fingerprint(Machine *machine, Value value, const Value *omitted,
                           size_t omitted_count);
