/* The built-in facts and functions. A function given the wrong kind of value gives absent. */
#pragma once

#include "engine/machine.h"

/* "client" or "backend"; absent for any other side. And the reverse. */
Value value_of_side(Side side);
Side side_of_value(Value value);

Value fact_value(Machine *machine, Fact fact);

/* `call` is an EXPR_FUNCTION. */
Value function_call(Machine *machine, const Expr *call);

/* For a function that builtin_takes_values. `b` is absent when it has one argument. */
Value function_apply(Machine *machine, Function function, Value a, Value b);
