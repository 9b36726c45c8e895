/* How much room text takes on a terminal, whatever the locale. */
#pragma once

#include "base/str.h"

/* The cells that `text` fills once it has been through text_add_safe. */
size_t text_width(Str text);
