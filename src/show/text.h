/* The text for items that are not frames: a recorder's event, or the lines of noise and stderr. */
#pragma once

#include "wire/item.h"

/* Cuts one direction's text into lines. Start with only `masks_secrets` set. */
typedef struct {
  bool masks_secrets;
  Buf bytes;
  size_t start, searched; /* of the next line, and how much of it has no LF */
  bool is_in_key;         /* see secrets_mask_line */
} TextLines;

void text_lines_add(TextLines *lines, Str text);

/* The next line less its LF, which lasts until more is added. An unfinished one waits, since half
 * a secret cannot be recognised, unless `is_last`. */
bool text_lines_next(TextLines *lines, bool is_last, Str *line);

/* Gives the event's name, and appends what else its record says. */
Str event_describe(const JsonNode *record, Buf *detail);
