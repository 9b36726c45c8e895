/* The built-in facts and functions. A function given the wrong kind of value gives absent. */
#pragma once

#include "engine/machine.h"

/* "client" or "backend"; absent for any other side. And the reverse. */
Value value_of_side(Side side);
Side side_of_value(Value value);

Value fact_value(Machine *machine, Fact fact);

/* `call` is an EXPR_FUNCTION. */
Value function_call(Machine *machine, const Expr *call);

/* For a function that builtin_takes_values. At least two arguments can be read, and those past
 * `count` are absent. */
Value function_apply(Machine *machine, Function function, const Value *arguments, size_t count);
