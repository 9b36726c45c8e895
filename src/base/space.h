/* Removes white space from text, several bytes at a time. A plain loop would cost as much as
 * parsing the text. */
#pragma once

#include "base/str.h"

/* Copies each byte that is not char_is_space to `out`, which has room for all of `text`. */
Str space_remove(Str text, char *out);
