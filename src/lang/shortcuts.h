/* Relinks resolved statements so that the engine needs no recursion for an `if`. */
#pragma once

#include "lang/syntax.h"

/* Afterwards each branch of an `if` runs on into what follows it, and the `if` has no `next`. An
 * `and` or an `or` becomes an `if` for each operand. The block is then no longer a tree, so this
 * comes after every other pass. */
void shortcuts_add(Arena *arena, Stmt *block);
