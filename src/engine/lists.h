/* The built-in functions of lists, arrays and tables. */
#pragma once

#include "engine/functions.h"

FunctionBody list_range, list_join, list_sum, list_index_of, list_distinct;

/* `sorted(items)`: numbers, then strings, then lists item by item, then the rest. Items that are
 * equal, or have no order, stay as they were. */
FunctionBody list_sorted;

/* `nested(value, name)`: the object, or each object of the array, and after each of them those that
 * its member `name` holds, to any depth. `name` may be a list of names. */
FunctionBody list_nested;
