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

/* A copy of the value for state, which remembers this frame. Where a frame is spread over lines,
 * evidence is of more use at the value's own line. */
static inline Cell assign_keep(Machine *machine, Value value) {
  if (value_is_absent(value))
    return (Cell){0};
  bool has_own_line = value.origin && machine->root->flags & NODE_SPACED;
  return (Cell){state_keep(&machine->state, value),
                has_own_line ? location_of_node(machine, machine_origin(machine, value))
                             : location_of_subject(machine)};
}

static inline void assign_cell(Machine *machine, Cell *cell, Cell made) {
  if (made.value.kind == VALUE_ROW && cell->value.kind == VALUE_ROW &&
      cell->value.row == made.value.row && cell->value.size == made.value.size)
    cell->location = made.location; /* an owner that is given its own row keeps it */
  else
    state_put(&machine->state, cell, made.value, made.location);
}

static inline void assign_field(Machine *machine, Row *row, uint32_t slot, Cell made) {
  Cell *cell = row_field(row, slot);
  if (cell || !value_is_absent(made.value))
    assign_cell(machine, cell ? cell : state_obtain_field(&machine->state, row, slot), made);
}

void assign_entry(Machine *machine, Row *row, Value index, Cell made);
void assign_add_number(Machine *machine, Cell *cell, Value amount);
