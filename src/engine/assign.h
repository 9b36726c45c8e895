/* The statements that change state: `=`, `+=`, `delete`, `push` and `splice`. */
#pragma once

#include "engine/machine.h"

/* Each returns true, as a statement does that never leaves its block. */
bool assign_store(Machine *machine, const Stmt *stmt);
bool assign_add(Machine *machine, const Stmt *stmt);
bool assign_delete(Machine *machine, const Stmt *stmt);
bool assign_push(Machine *machine, const Stmt *stmt);
bool assign_splice(Machine *machine, const Stmt *stmt);
