/* A moving view of an input's text, which knows its line and column. To *pass* text is to move the
 * start of the view beyond it, and offsets count from that start. Any call that looks ahead may
 * move the text in memory. */
#pragma once

#include "read/decoder.h"
#include "json/scan.h"

enum { WINDOW_END = -1 };

/* Start with window_init. */
typedef struct {
  Decoder decoder;
  Buf text;
  size_t at;         /* in `text` */
  Location position; /* of `counted`, which is on the same line as `at`: columns are found lazily */
  size_t counted;
  bool is_over_limit; /* looking ahead would have held more than the largest record */

  /* When set, does the work of buf_drop, for a caller that still points into the old bytes. */
  void (*drop_text)(void *context, Buf *text, size_t count);
  void *drop_context;
} Window;

void window_init(Window *window, ByteSource source);
void window_close(Window *window);

/* As much as is in memory from `offset` on. */
static inline Str window_rest(const Window *window, size_t offset) {
  return str_after(buf_str(&window->text), window->at + offset);
}

/* Reads further. False at the end of the text. */
bool window_grow(Window *window);

/* The byte at `offset`, or WINDOW_END. */
static inline int window_peek(Window *window, size_t offset) {
  while (window->at + offset >= window->text.size)
    if (!window_grow(window))
      return WINDOW_END;
  return (unsigned char)window->text.data[window->at + offset];
}

bool window_has(Window *window, size_t offset, Str wanted);

/* From `offset` to the end of its line, without the CR or LF; at most `most` bytes. */
Str window_line(Window *window, size_t offset, size_t most);

/* The first offset from `offset` on that holds no white space. */
size_t window_token(Window *window, size_t offset);

/* Scans the value at `offset`, reading on until it is whole or `most` bytes are held. */
ScanStatus window_scan(Window *window, size_t offset, size_t most, JsonDoc *doc);

void window_pass(Window *window, size_t size);

/* The same, but quicker, for the value that `doc` holds. */
void window_pass_value(Window *window, const JsonDoc *doc);

/* Passes white space and byte order marks, and returns the byte that follows, or WINDOW_END. */
int window_pass_space(Window *window);

/* Brings `position` up to the start of the view. */
void window_count_columns(Window *window);

static inline Location window_location(Window *window, size_t offset) {
  if (window->counted != window->at)
    window_count_columns(window);
  return offset ? location_after(window->position, (Str){window_rest(window, 0).data, offset})
                : window->position;
}
