/* The plain evaluator of statements: see eval.h. Those that give a bool give false when they leave
 * their handler or proc, by `return` or a `require` that fails. */
#pragma once

#include "engine/machine.h"

bool execute_block(Machine *machine, const Stmt *block);
bool execute_statement(Machine *machine, const Stmt *stmt);

/* The rest are parts of statements, whose operands have been evaluated. */

/* What a `report` does, and an `expect` or a `require` whose condition is false. */
bool execute_failure(Machine *machine, const Stmt *stmt);

/* The event's parameters are bound already. */
void execute_emit_with(Machine *machine, const Stmt *stmt, Value value);

/* Any mark but a gauge. `second` is absent when the call has one argument. */
void execute_mark(Machine *machine, const Expr *call, Value first, Value second);
