/* In a stream, most frames differ from an earlier one only in their scalars. A stencil holds that
 * frame's nodes and the text between its scalars, which is then compared instead of scanned. */
#pragma once

#include "json/scan.h"

enum { STENCIL_MISSES = 16 }; /* so many in a row, and a new stencil is cut */

/* Scans the value at the start of `text`, if it fits the stencil of `doc` and has no problem. */
bool stencil_scan(JsonDoc *doc, Str text);

/* Notes that `doc` now holds a sound value that did not fit. */
void stencil_offer(JsonDoc *doc);
