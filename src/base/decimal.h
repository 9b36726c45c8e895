/* Numbers as printf writes them, in a small part of its time: for the views, which write several
 * for each frame. */
#pragma once

#include "base/buf.h"

/* As "%" PRIu64 and "%" PRId64 do. */
void decimal_add(Buf *out, uint64_t number);
void decimal_add_signed(Buf *out, int64_t number);

/* As "%.*f" does, for 0 to 3 `decimals`. */
void decimal_add_fixed(Buf *out, double number, int decimals);
