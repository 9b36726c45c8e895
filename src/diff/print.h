/* Writes a comparison out. */
#pragma once

#include "base/style.h"
#include "diff/comparison.h"

/* For a person: long values are clipped, and what repeats is told once and counted. */
void print_text(Page *page, const Comparison *comparison);

/* For a script: everything, in full. */
void print_json(Page *page, const Comparison *comparison);
