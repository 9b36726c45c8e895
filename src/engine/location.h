/* Where a value is: in the frame in hand, or at a frame that state remembers. */
#pragma once

#include "engine/machine.h"

/* With NULL, of the start of the item. */
Location location_of_node(Machine *machine, const JsonNode *node);

/* Of `.`, or of the item itself when that has no value. */
static inline Location location_of_subject(Machine *machine) {
  Subject *subject = &machine->subject;
  if (!subject->has_location) {
    subject->location = location_of_node(machine, machine_origin(machine, subject->value));
    subject->location.side = subject->side;
    subject->has_location = true;
  }
  return subject->location;
}

/* Of what `at` or `see` names. `*node` is set to that value when it lies in the current frame, and
 * to NULL otherwise. */
Location location_of_expr(Machine *machine, const Expr *expr, const JsonNode **node);

/* The same as the next, given what state remembers with the value, which may be NULL. */
static inline Location location_of_value(Value value, const Location *remembered) {
  return value.origin || value_is_absent(value) ? (Location){0}
         : value.kind == VALUE_ROW              ? value.row->made
         : value.kind == VALUE_SCHEMA           ? value.schema->location
         : remembered                           ? *remembered
                                                : (Location){0};
}

/* What state remembers of `expr`, whose value is given. No place for a value of the frame. */
Location location_remembered(Machine *machine, const Expr *expr, Value value);

/* The value of the frame to point at when `expr`, a condition or a path, has let us down: the first
 * that it reads, or the object that lacks it. NULL when it reads none. */
const JsonNode *location_culprit(Machine *machine, const Expr *expr);
