/* Tests values against the types of shapes, which lang/type.h explains. */
#pragma once

#include "engine/eval.h"

/* An `is` passes when this is at least the EXPR_IS's `slot`. */
Fit shape_fit(Machine *machine, const Type *type, Value value);

/* Whether all values of this one's kind fit the type alike. */
bool shape_goes_by_kind(const Type *type, Value value);

/* The type that an EXPR_IS tests for. NULL when a `methods` table asks nothing of the value. */
const Type *shape_tested(Machine *machine, const Expr *test);

/* The same from the EXPR_METHOD after `is`, with the values on both sides. */
const Type *shape_of_method(const Expr *part, Value name, Value tested);
