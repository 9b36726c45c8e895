/* A long UTF-8 text that is changed in place and addressed by line and column.
 *
 * It is a balanced tree of pieces of at most 1 KiB. Each node knows how many bytes, line breaks and
 * code units lie below it, and where the line breaks of its own piece are. So a change or a
 * look-up takes logarithmic time, however long the lines are. A line ends with "\n", "\r\n" or
 * "\r". Bytes that are not UTF-8 are kept, and counted as utf8_count does. */
#pragma once

#include "base/buf.h"

typedef enum { ROPE_UTF8, ROPE_UTF16, ROPE_UTF32 } RopeEncoding;

/* A zeroed one is empty. It holds less than 4 GiB: the caller sees to that. */
typedef struct {
  struct RopeNode *root;
  size_t held;          /* bytes of memory, with the allocator's share */
  uint64_t pieces_made; /* the source of the nodes' random priorities */
} Rope;

size_t rope_size(const Rope *rope);

/* One more than the line breaks, so never 0. */
size_t rope_lines(const Rope *rope);

/* These take byte offsets, with from <= to <= rope_size(). */
void rope_replace(Rope *rope, size_t from, size_t to, Str text);
void rope_read(const Rope *rope, size_t from, size_t to, Buf *out);

/* The code units of a line that exists, without its line break. Lines count from 0. */
size_t rope_line_width(const Rope *rope, size_t line, RopeEncoding encoding);

/* Finds the byte offset of a position. A column past the end of its line stands for that end, and a
 * line past the last for the end of the text. False when the position is inside a character. */
bool rope_offset(const Rope *rope, size_t line, size_t column, RopeEncoding encoding,
                 size_t *offset);

/* How many code units `text` has in that encoding. */
size_t rope_code_units(Str text, RopeEncoding encoding);

void rope_free(Rope *rope);
