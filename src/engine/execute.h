/* Runs statements. */
#pragma once

#include "engine/machine.h"

/* False when a `return` or a failed `require` left it early. */
bool execute_block(Machine *machine, const Stmt *block);
