/* The built-in functions. One that is given the wrong kind of value gives absent. */
#pragma once

#include "engine/machine.h"

/* `call` is an EXPR_FUNCTION. */
Value function_call(Machine *machine, const Expr *call);

/* What a function does with its arguments. Each of them has passed function_takes, and where there
 * can be any number, NULL comes after the last. */
typedef Value FunctionBody(Machine *machine, const Value *const *in);

/* By Function. NULL for those that need more than values: they ask where one came from. */
extern FunctionBody *const function_bodies[];

/* False when the argument at `index` must be a string, and is none. */
static inline bool function_takes(Function function, size_t index, bool is_string) {
  const Builtin *builtin = &builtin_functions[function];
  return is_string || index >= COUNT_OF(builtin->takes) || builtin->takes[index] != KIND_STRING;
}

/* For a body that reads all of a string or a JSON value: counts that as work. */
static inline Value function_read(Machine *machine, const Value *value) {
  machine_spend(machine, value->kind == VALUE_STRING ? value->size / BYTES_PER_STEP
                         : value->kind == VALUE_JSON ? value->node->size / BYTES_PER_STEP
                                                     : 0);
  return *value;
}
