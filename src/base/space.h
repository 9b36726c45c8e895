/* Removes white space from text, which a byte at a time would cost as much as parsing it. */
#pragma once

#include "base/str.h"

/* Copies what char_is_space does not take to `out`, which has room for all of `text`. */
Str space_remove(Str text, char *out);
