/* In a stream, most frames differ from an earlier one only in their scalars. A template holds that
 * frame's nodes and the text between its scalars, which is then compared instead of scanned. */
#pragma once

#include "json/scan.h"

enum { TEMPLATE_MISSES = 16 }; /* after so many misses in a row, a new template is made */

/* Scans the value at the start of `text`, if it fits the template of `doc` and has no problem. */
bool template_scan(JsonDoc *doc, Str text);

/* Notes that `doc` now holds a sound value that did not fit. */
void template_offer(JsonDoc *doc);
