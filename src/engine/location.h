/* Where a value is: in the frame in hand, or at a frame that state remembers. */
#pragma once

#include "engine/machine.h"

/* With NULL, of the start of the item. */
Location location_of_node(Machine *machine, const JsonNode *node);

void location_find_subject(Machine *machine);

/* Of `.`, or of the item itself when that has no value. It lasts while `.` stays the same. */
static inline const Location *location_of_subject(Machine *machine) {
  if (!machine->subject.has_location)
    location_find_subject(machine);
  return &machine->subject.location;
}

/* Of what `at` or `see` names. `*node` is set to that value when it lies in the current frame, and
 * to NULL otherwise. */
Location location_of_expr(Machine *machine, const Expr *expr, const JsonNode **node);

/* Whether the value tells its own location, or has none, wherever it was read from. */
static inline bool value_is_located(Value value) {
  return value.origin || value_is_absent(value) || value.kind == VALUE_ROW ||
         value.kind == VALUE_SCHEMA;
}

/* For such a value, what location_remembered gives. */
static inline Location location_of_value(Value value) {
  return value.kind == VALUE_ROW                       ? value.row->made
         : value.kind == VALUE_SCHEMA && !value.origin ? value.schema->location
                                                       : (Location){0};
}

/* Of an entry of the row; no place when there is none. */
Location location_of_entry(Machine *machine, const Row *row, Value index);

/* What state remembers of `expr`, whose value is given. No place for a value of the frame. */
Location location_remembered(Machine *machine, const Expr *expr, Value value);

/* The value of the frame to point at when `expr`, a condition or a path, has let us down: the first
 * that it reads, or the object that lacks it. NULL when it reads none. */
const JsonNode *location_culprit(Machine *machine, const Expr *expr);
