#include "engine/functions.h"

#include "base/utf8.h"
#include "engine/compare.h"
#include "engine/facts.h"
#include "engine/ledger.h"
#include "engine/lists.h"
#include "engine/location.h"
#include "engine/schemas.h"
#include "engine/shape_unlisted.h"
#include "engine/string_functions.h"
#include "engine/texts.h"
#include "engine/wording.h"

static Value length_of(Machine *machine, const Value *const *in) {
  if (in[0]->kind == VALUE_STRING)
    return value_integer((int64_t)utf8_count(value_text(function_read(machine, in[0]))));
  return in[0]->kind > VALUE_STRING ? value_integer((int64_t)value_count(*in[0])) : ABSENT;
}

static Value depth_of(UNUSED Machine *machine, const Value *const *in) {
  return value_is_absent(*in[0])
             ? ABSENT
             : value_integer(in[0]->kind == VALUE_JSON ? in[0]->node->depth : 0);
}

static Value type_of(UNUSED Machine *machine, const Value *const *in) {
  static const char *const names[] = {
      [VALUE_ABSENT] = "absent",  [VALUE_NULL] = "null",   [VALUE_BOOLEAN] = "boolean",
      [VALUE_INTEGER] = "number", [VALUE_REAL] = "number", [VALUE_HUGE] = "number",
      [VALUE_STRING] = "string",  [VALUE_JSON] = "object", [VALUE_ROW] = "row",
      [VALUE_SCHEMA] = "schema",
  };
  return value_word(value_is_sequence(*in[0]) ? "array" : names[in[0]->kind]);
}

static Value json_of(Machine *machine, const Value *const *in) {
  return wording_json(machine, function_read(machine, in[0]));
}

static Value extreme(Value a, Value b, bool wants_least) {
  int order;
  if (value_is_absent(a) || value_is_absent(b))
    return value_is_absent(a) ? b : a;
  if (!values_order(a, b, &order))
    return ABSENT;
  return (order <= 0) == wants_least ? a : b;
}

static Value least_of(Machine *machine, const Value *const *in) {
  return extreme(function_read(machine, in[0]), *in[1], true);
}

static Value greatest_of(Machine *machine, const Value *const *in) {
  return extreme(function_read(machine, in[0]), *in[1], false);
}

static Value fingerprint_of(Machine *machine, const Value *const *in) {
  Value omitted[PARAMETERS_MAX];
  size_t count = 0;
  for (; in[count + 1]; count++)
    omitted[count] = *in[count + 1];
  Value value = function_read(machine, in[0]);
  return value_is_absent(value)
             ? value
             : value_integer((int64_t)value_fingerprint(machine, value, omitted, count));
}

static Value is_captured(Machine *machine, const Value *const *in) {
  return value_boolean(machine->ledger->is_captured[side_of_value(*in[0])]);
}

static Value frames_from(Machine *machine, const Value *const *in) {
  return value_integer((int64_t)machine->ledger->frames_from[side_of_value(*in[0])]);
}

static Value frames_lost(Machine *machine, const Value *const *in) {
  return value_integer((int64_t)losses_count(&machine->packs->losses, side_of_value(*in[0])));
}

FunctionBody *const function_bodies[FUNCTION_METHOD_NAMES + 1] = {
    [FUNCTION_LEN] = length_of,
    [FUNCTION_DEPTH] = depth_of,
    [FUNCTION_TYPE] = type_of,
    [FUNCTION_JSON] = json_of,
    [FUNCTION_MIN] = least_of,
    [FUNCTION_MAX] = greatest_of,
    [FUNCTION_FINGERPRINT] = fingerprint_of,
    [FUNCTION_CAPTURED] = is_captured,
    [FUNCTION_FRAMES_FROM] = frames_from,
    [FUNCTION_FRAMES_LOST] = frames_lost,
    [FUNCTION_BYTES] = string_bytes,
    [FUNCTION_NUMBER] = string_number,
    [FUNCTION_TIMESTAMP] = string_timestamp,
    [FUNCTION_LOWER] = string_lower,
    [FUNCTION_TRIM] = string_trim,
    [FUNCTION_WITHOUT_SPACE] = string_without_space,
    [FUNCTION_FROM_BASE64] = string_from_base64,
    [FUNCTION_STARTS_WITH] = string_starts_with,
    [FUNCTION_ENDS_WITH] = string_ends_with,
    [FUNCTION_CONTAINS] = string_contains,
    [FUNCTION_SPLIT] = string_split,
    [FUNCTION_HASH] = string_hash,
    [FUNCTION_RANGE] = list_range,
    [FUNCTION_JOIN] = list_join,
    [FUNCTION_SUM] = list_sum,
    [FUNCTION_INDEX_OF] = list_index_of,
    [FUNCTION_DISTINCT] = list_distinct,
    [FUNCTION_SORTED] = list_sorted,
    [FUNCTION_NESTED] = list_nested,
    [FUNCTION_TEXT_LINES] = text_lines,
    [FUNCTION_TEXT_WIDTH] = text_line_width,
    [FUNCTION_TEXT_OFFSET] = text_offset,
    [FUNCTION_TEXT_SLICE] = text_slice,
    [FUNCTION_CODE_UNITS] = text_code_units,
};

static Value lost_since(Machine *machine, const Expr *since, Value remembered) {
  const Expr *side = since->next;
  Value kind = side->next ? eval(machine, side->next) : ABSENT;
  uint64_t frame = remembered.origin ? machine->item->frame
                                     : location_remembered(machine, since, remembered).frame;
  return value_boolean(losses_since(&machine->packs->losses, side_of_value(eval(machine, side)),
                                    kind.kind == VALUE_STRING ? value_text(kind) : STR(""), frame));
}

Value function_call(Machine *machine, const Expr *call) {
  Function function = call->slot;
  if (function == FUNCTION_LOST_SINCE)
    return lost_since(machine, call->items, eval(machine, call->items));
  if (function == FUNCTION_UNLISTED)
    return shape_unlisted(machine, call->items);
  if (!function_bodies[function])
    return schemas_call(machine, call);
  Value values[PARAMETERS_MAX];
  const Value *in[PARAMETERS_MAX + 1];
  size_t count = 0;
  for (const Expr *item = call->items; item; item = item->next, count++) {
    values[count] = eval(machine, item);
    in[count] = &values[count];
    if (!function_takes(function, count, values[count].kind == VALUE_STRING))
      return ABSENT;
  }
  in[count] = NULL;
  return function_bodies[function](machine, in);
}
