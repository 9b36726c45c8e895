/* The statements that change state: `=`, `+=`, `delete`, `push` and `splice`. */
#pragma once

#include "engine/location.h"

void assign_store(Machine *machine, const Stmt *stmt);
void assign_add(Machine *machine, const Stmt *stmt);
void assign_delete(Machine *machine, const Stmt *stmt);
void assign_push(Machine *machine, const Stmt *stmt);
void assign_splice(Machine *machine, const Stmt *stmt);
void assign_edit(Machine *machine, const Stmt *stmt);

/* The rest are parts of those, whose operands have been evaluated. */

/* Whether the frame is spread out, so that evidence is of more use at each value's own place. */
static inline bool assign_locates_values(const Machine *machine) {
  return machine->root && machine->root->flags & NODE_SPACED;
}

/* What state remembers with a value. */
Location assign_location(Machine *machine, Value value);

/* Adds a string to the one at `place`. */
void assign_append(Machine *machine, Value *place, Value more);

/* Adds an item that state owns to the list at `place`. */
void assign_push_item(Machine *machine, Value *place, Value item);
