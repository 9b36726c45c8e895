/* Keeps a stream and its final text in step.
 *
 * Many protocols send a text in pieces and then again in full. That second string is an *echo*: it
 * loses the words of each piece that a cut drops, so the two agree as well as they did before. A
 * string is an echo if it equals two or more pieces joined, or equals another echo. In a frame that
 * ends a stream, the string that is most like the joined pieces is one too, as far as the two agree
 * at the start and at the end. */
#pragma once

#include "base/map.h"
#include "reduce/line.h"

/* A zeroed one is empty. */
typedef struct {
  Map open;  /* the streams that have not ended, by connection and key */
  Map known; /* the latest Echo, by a hash of its text */
  VEC(struct EchoedText *) texts;
  Arena arena, scratch;
} Echoes;

/* Takes each frame in turn. */
void echoes_add(Echoes *echoes, Line *line, Description description);
void echoes_free(Echoes *echoes);

/* Appends the edits that take the dropped pieces out of the line's echoes. */
void echoes_edit(const Line *line, Edits *edits, Arena *arena);

/* Pins the pieces at which an echo in this line departs from its stream. Without them the two would
 * still differ, but because of the cut. */
void echoes_pin_differences(const Line *line);
