/* JSON Schema in rules: the functions `schema`, `conforms` and `well_formed`, and shapes that come
 * from a schema file. A limit that the validator meets becomes the machine's. */
#pragma once

#include "engine/shape_mismatch.h"

/* A call of any of the three. The two tests give absent when they cannot tell. */
Value schemas_call(Machine *machine, const Expr *call);

/* What `conforms` gives. */
Value schemas_conforms(Machine *machine, Value value, const SchemaHandle *handle);

/* For a call of a test that gave false. */
ShapeMismatch schemas_call_mismatch(Machine *machine, const Expr *call);

/* A value that the validator cannot decide on matches, since a shape has no third answer. */
bool schemas_shape_matches(Machine *machine, const SchemaShape *shape, Value value);

/* For a value that does not match. */
ShapeMismatch schemas_shape_mismatch(Machine *machine, const Type *type, Value value);
