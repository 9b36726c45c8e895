/* The built-in facts, such as `frame_number`. */
#pragma once

#include "engine/machine.h"

/* "client" or "backend"; absent for any other side. And the reverse. */
Value value_of_side(Side side);
Side side_of_value(Value value);

Value fact_value(Machine *machine, Fact fact);
