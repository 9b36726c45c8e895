/* The function `unlisted`: the members of a value that its shape says nothing of. */
#pragma once

#include "engine/shape.h"

/* `test` is an EXPR_IS. Gives a list of names, each with the place of its member; absent when there
 * is no shape, or the value is no array or object that matches it. */
Value shape_unlisted(Machine *machine, const Expr *test);
