/* The language's texts: the `edit` statement and the text_ functions. A text is a row that carries
 * a rope, so it is owned, referred to and let go of as any row is. */
#pragma once

#include "engine/functions.h"

/* Replaces the bytes between two offsets, which are clamped to the text, and makes the row a text
 * if it is none yet. */
void text_edit(Machine *machine, Row *row, int64_t from, int64_t to, Str inserted);

FunctionBody text_lines, text_line_width, text_offset, text_slice, text_code_units;
