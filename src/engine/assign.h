/* The statements that change state: `=`, `+=`, `delete`, `push` and `splice`. */
#pragma once

#include "engine/location.h"

void assign_store(Machine *machine, const Stmt *stmt);
void assign_add(Machine *machine, const Stmt *stmt);
void assign_delete(Machine *machine, const Stmt *stmt);
void assign_push(Machine *machine, const Stmt *stmt);
void assign_splice(Machine *machine, const Stmt *stmt);
void assign_edit(Machine *machine, const Stmt *stmt);

/* The rest are parts of those, whose operands have been evaluated. A Cell that is passed holds a
 * value that state owns; an absent one removes what was there. */

/* What state remembers with a value: this frame. Where a frame is spread over lines, evidence is of
 * more use at the value's own line. */
static inline Location assign_location(Machine *machine, Value value) {
  return value.origin && machine->root->flags & NODE_SPACED
             ? location_of_node(machine, machine_origin(machine, value))
             : location_of_subject(machine);
}

/* A copy of the value for state. */
static inline Cell assign_keep(Machine *machine, Value value) {
  if (value_is_absent(value))
    return (Cell){0};
  return (Cell){state_keep(&machine->state, value), assign_location(machine, value)};
}

static inline void assign_cell(Machine *machine, Cell *cell, Cell made) {
  if (made.value.kind == VALUE_ROW && cell->value.kind == VALUE_ROW &&
      cell->value.row == made.value.row && cell->value.size == made.value.size)
    cell->location = made.location; /* an owner that is given its own row keeps it */
  else
    state_put(&machine->state, cell, made.value, made.location);
}
