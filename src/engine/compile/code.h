/* The model of src/engine/compile, which makes a program's handlers into code while they run.
 *
 * A pack asks hundreds of questions about each frame, and gets the same answers for most frames of
 * one kind. So code is made for one *route* through an event's handlers at a time: a straight row
 * of *operations* (op.h), with all funcs, procs and events inlined.
 *
 * Each operation has an *outcome*, which mostly is the kind of value that it gave: absent, true, a
 * string, a row. The compiler runs an operation as soon as it has made it, and compiles the rest of
 * the route for the outcome that it saw. So it always knows what kind of value it is dealing with.
 * `has`, `??`, `and`, `if` and most shapes need no operation at all, a branch that is not taken is
 * never looked at, and nothing is worked out twice unless a write in between may have changed it. A
 * string that is tested again and again, such as a method's name, has its very value as an outcome,
 * and is a constant from there on.
 *
 * When an operation later has another outcome, the run leaves the route by an *exit*. Expressions
 * change nothing, so it can take up the statement in hand from its start. The first few times, the
 * plain evaluator (eval.h) does the rest of the event from there. After that, the exit gets a route
 * of its own. An event's start is an exit like any other, so a small input is never compiled.
 *
 *     op.h, op_*.c     the operations
 *     route.c          adds them to a route, and knows what the route has found out
 *     expressions.c, conditions.c, statements.c, changes.c
 *                      mirror the plain evaluator, with operands in place of values
 *     code.c           follows exits, and lets routes join when there are too many
 *
 * What is rare, such as wording a finding, has no operation and is handed to the plain evaluator,
 * which also defines what all of this must mean. Code belongs to one machine, and so to one thread.
 */
#pragma once

#include "engine/machine.h"

/* Runs the event's handlers. Its parameters are bound. */
void code_run_event(Machine *machine, BuiltinEvent event);

void code_free(Code *code);
