/* Values as the keys of a table: equal values have equal bytes. A string is its own key. */
#pragma once

#include "engine/machine.h"

/* False, leaving `key` alone, when the value is absent or holds something absent. */
bool key_encode(Machine *machine, Value value, Str *key);

/* An array comes back as a list, and an object as null. The value borrows nothing from `key`. */
Value key_decode(Machine *machine, Str key);
