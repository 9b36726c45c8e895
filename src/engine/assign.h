/* The statements that change state: `=`, `+=`, `delete`, `push` and `splice`. */
#pragma once

#include "engine/machine.h"

void assign_store(Machine *machine, const Stmt *stmt);
void assign_add(Machine *machine, const Stmt *stmt);
void assign_delete(Machine *machine, const Stmt *stmt);
void assign_push(Machine *machine, const Stmt *stmt);
void assign_splice(Machine *machine, const Stmt *stmt);
void assign_edit(Machine *machine, const Stmt *stmt);
