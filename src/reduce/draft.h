/* The fixture so far, as JSON Lines, with what is needed to write it again after a cut. */
#pragma once

#include "reduce/counters.h"
#include "reduce/echoes.h"
#include "view/transcript.h"

typedef struct {
  Input input; /* holds the text */
  Transcript transcript;
  VEC(Line) lines;
  Counters counters;
  Echoes echoes;
  Arena arena;
} Draft;

/* For each line of a text that was written from a draft, its number in the draft. */
typedef VEC(uint64_t) LineNumbers;

/* Takes over `text`, which a check under `input`'s options has read whole. */
Draft *draft_new(const Input *input, Buf *text);
void draft_free(Draft *draft);

/* NULL for 0. */
static inline Line *draft_line(const Draft *draft, uint64_t number) {
  return number && number <= draft->lines.count ? &draft->lines.items[number - 1] : NULL;
}

/* The innermost value of a frame at that place, or NULL if there is none or it cannot be told. */
const JsonNode *draft_value_at(const Draft *draft, Location location);

/* Makes the value's text part of the next cut. Empty `text` removes the member or element. */
void draft_edit(Draft *draft, Line *line, const JsonNode *value, Str text);

/* Writes the draft as its lines' `is_dropped` and `edits` say, and clears those. False when that
 * would leave a reference to something that is gone. */
bool draft_write_cut(Draft *draft, Buf *out, LineNumbers *origins);
