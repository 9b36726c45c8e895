#include "engine/compare.h"

#include <math.h>

#include "base/hash.h"
#include "engine/iterate.h"
#include "json/keys.h"

double value_real(Value number) {
  if (number.kind == VALUE_HUGE)
    return json_double(&(JsonNode){.text = number.text, .size = number.size});
  return number.kind == VALUE_REAL ? number.real : (double)number.integer;
}

static int sign_of_huge(Value huge) {
  return huge.text[0] == '-' ? -1 : 1;
}

static int order_numbers(Value a, Value b) {
  if (a.kind == VALUE_INTEGER && b.kind == VALUE_INTEGER)
    return (a.integer > b.integer) - (a.integer < b.integer);
  if (a.kind == VALUE_REAL || b.kind == VALUE_REAL)
    return isgreater(value_real(a), value_real(b)) - isless(value_real(a), value_real(b));
  if (a.kind != VALUE_HUGE)
    return -sign_of_huge(b);
  if (b.kind != VALUE_HUGE || sign_of_huge(a) != sign_of_huge(b))
    return sign_of_huge(a);
  int by_digits = a.size == b.size ? str_compare(value_text(a), value_text(b))
                                   : (a.size > b.size) - (a.size < b.size);
  return sign_of_huge(a) * by_digits;
}

bool values_order(Value a, Value b, int *order) {
  if (value_is_number(a) && value_is_number(b))
    *order = order_numbers(a, b);
  else if (a.kind == VALUE_STRING && b.kind == VALUE_STRING)
    *order = str_compare(value_text(a), value_text(b));
  else
    return false;
  return true;
}

static bool sequences_equal(Machine *machine, Value a, Value b) {
  Iterator left = iterate(a);
  Iterator right = iterate(b);
  Value x;
  Value y;
  while (iterator_next(machine, &left, NULL, &x) && iterator_next(machine, &right, NULL, &y))
    if (!values_equal(machine, x, y))
      return false;
  return true;
}

static bool objects_equal(Machine *machine, const JsonNode *a, const JsonNode *b) {
  if (str_equal(json_text(a), json_text(b)))
    return true;
  const JsonMember *left = json_sorted_members(a, &machine->scratch);
  const JsonMember *right = json_sorted_members(b, &machine->scratch);
  for (size_t i = 0; i < a->count; i++)
    if (!str_equal(left[i].key, right[i].key) ||
        !values_equal(machine, machine_value_of(machine, left[i].value),
                      machine_value_of(machine, right[i].value)))
      return false;
  return true;
}

bool values_equal_slowly(Machine *machine, Value a, Value b) {
  if (value_is_sequence(a) || value_is_sequence(b))
    return value_is_sequence(a) && value_is_sequence(b) && value_count(a) == value_count(b) &&
           sequences_equal(machine, a, b);
  if (a.kind != b.kind)
    return false;
  int order;
  switch (a.kind) {
  case VALUE_NULL:
    return true;
  case VALUE_BOOLEAN:
    return a.integer == b.integer;
  case VALUE_JSON:
    return a.node->count == b.node->count && objects_equal(machine, a.node, b.node);
  case VALUE_SCHEMA:
    return a.schema->stored == b.schema->stored;
  case VALUE_ROW:
    return a.row == b.row && a.size == b.size;
  default:
    return values_order(a, b, &order) && order == 0;
  }
}

/* A scalar of the frame is told by its origin, and a string that state holds by its bytes. */
static bool is_same_part(Value a, Value b) {
  if (a.origin || b.origin)
    return a.origin == b.origin;
  return a.kind == b.kind && (a.kind == VALUE_JSON || a.kind == VALUE_STRING) && a.text == b.text;
}

static bool is_omitted(Value part, const Value *omitted, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (is_same_part(part, omitted[i]))
      return true;
  return false;
}

uint64_t value_fingerprint(Machine *machine, Value value, const Value *omitted,
                           size_t omitted_count) {
  if (value.kind == VALUE_STRING || value.kind == VALUE_HUGE)
    return hash_pair(value.kind, hash_bytes(value_text(value)));
  if (value.kind == VALUE_SCHEMA)
    return hash_pair(value.kind, hash_bytes(json_text(value.schema->stored->document)));
  if (value.kind != VALUE_JSON && value.kind != VALUE_LIST)
    return hash_pair(value.kind, (uint64_t)value.integer + value.size);

  bool is_ordered = value_is_sequence(value);
  uint64_t print = is_ordered;
  Iterator parts = iterate(value);
  Value key;
  for (Value part; iterator_next(machine, &parts, &key, &part);) {
    if (is_omitted(part, omitted, omitted_count))
      continue;
    uint64_t part_print = value_fingerprint(machine, part, omitted, omitted_count);
    print = is_ordered ? hash_pair(print, part_print)
                       : print + hash_pair(hash_bytes(value_text(key)), part_print);
  }
  return hash_pair(VALUE_JSON, print);
}
