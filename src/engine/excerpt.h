/* Cuts the part of a line that shows a value. */
#pragma once

#include "engine/finding.h"

/* `value` lies within `text`, which may have many lines. What is cut off becomes an ellipsis, and
 * indentation is dropped. The excerpt is allocated in `arena`. */
Excerpt excerpt_cut(Str text, Str value, Arena *arena);

/* `text` up to its first line break. */
Str excerpt_first_line(Str text);
