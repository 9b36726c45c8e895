/* Ways to use what a pack says of a frame. */
#pragma once

#include "base/vec.h"
#include "engine/result.h"

typedef VEC(const char *) LabelGlobs;

/* Whether any of the shell patterns matches the whole label. */
bool marks_label_matches(const LabelGlobs *globs, Str label);

bool marks_include(Description description, MarkKind kind);

/* For each node of the frame, the last id, clock or secret mark on it, or NULL. Only strings and
 * numbers have one. */
const Mark **marks_by_node(Description description, const JsonNode *frame, Arena *arena);

/* Equal for two ids of one kind and one value, however they are escaped. */
Str marks_id_key(const Mark *id, Arena *arena);

/* A mark's key, made distinct from those of other connections. */
Str marks_connection_key(const Item *frame, Str key, Arena *arena);

/* Appends what a piece adds to its stream: a string, or a list of them. */
void marks_add_words(Buf *out, const JsonNode *words, Arena *scratch);

/* From this size on, a word with a digit is taken to be random, and so to stand for one thing
 * wherever it turns up, as in "run 7f3a… is over". */
enum { MARKS_RANDOM_SIZE = 16 };

static inline bool char_is_in_word(char c) {
  return char_is_digit(c) || ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c == '-' || c == '_';
}

bool marks_is_random_word(Str text);

/* The letters, digits, hyphens and underscores that `text` starts with, or else one byte or escape.
 */
Str marks_first_word(Str text);

/* `text` with the secrets of known shapes masked, held in `memory`. */
Str marks_masked_text(Str text, Buf *memory);

/* The frame with its secrets masked, in place of what `memory` held. The describer's last
 * description is no longer valid afterwards. */
const JsonNode *marks_masked_copy(Describer *describer, const JsonNode *frame, Side side,
                                  Buf *memory);

/* The same for a frame of an input that was checked with `keeps_stream_masks`, and so also masks
 * its share of a secret that a stream spreads over several frames. */
const JsonNode *marks_masked_frame(const CheckResult *check, const Item *frame, Buf *memory);
