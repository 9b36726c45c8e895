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

/* `text` with the secrets of known shapes masked, held in `memory`. */
Str marks_masked_text(Str text, Buf *memory);

/* The frame with its secrets masked, held in `memory`. The describer's last description is no
 * longer valid afterwards. */
const JsonNode *marks_masked_copy(Describer *describer, const JsonNode *frame, Side side,
                                  Buf *memory);

/* The same for a frame of an input that was checked with `keeps_stream_masks`, and so also masks
 * its share of a secret that a stream spreads over several frames. */
const JsonNode *marks_masked_frame(const CheckResult *check, const Item *frame, Buf *memory);
