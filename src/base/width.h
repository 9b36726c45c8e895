/* How much room text takes on a terminal, whatever the locale. */
#pragma once

#include "base/str.h"

/* The cells that `text` fills once it has been through text_add_safe. */
size_t text_width(Str text);

/* The longest start of `text` whose characters take no more than `room` cells, and how many cells
 * that leaves spare. */
Str text_fitting_part(Str text, size_t room, size_t *spare);
