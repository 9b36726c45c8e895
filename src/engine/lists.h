/* The functions that make a list in an order of their own, which no loop of a pack could. */
#pragma once

#include "engine/machine.h"

/* `sorted(items)`: numbers, then strings, then lists item by item, then the rest. Items that are
 * equal, or have no order, stay as they were. */
Value list_sorted(Machine *machine, Value items);

/* `nested(value, name)`: the object, or each object of the array, and after each of them those that
 * its member `name` holds, to any depth. `name` may be a list of names. */
Value list_nested(Machine *machine, Value value, Value name);
