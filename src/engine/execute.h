/* The plain evaluator of statements: see eval.h. Those that give a bool give false when they leave
 * their handler or proc, by `return` or a `require` that fails. */
#pragma once

#include "engine/machine.h"

/* From that one on. Their event's parameters are bound. */
void execute_handlers(Machine *machine, const Decl *handler);
void execute_handler(Machine *machine, const Decl *handler);

bool execute_block(Machine *machine, const Stmt *block);
bool execute_statement(Machine *machine, const Stmt *stmt);

/* The rest are parts of statements, whose operands have been evaluated. */

/* What a `report` does, and an `expect` or a `require` whose condition is false. */
bool execute_failure(Machine *machine, const Stmt *stmt);

/* Makes `value` the `.` of an `emit`. `location` is what state remembers of it. */
void execute_set_subject(Machine *machine, Value value, Location location);

/* The arguments that the call lacks are absent. Someone must be listening for a gauge. */
void execute_mark(Machine *machine, const Expr *call, Value first, Value second, Value third);
