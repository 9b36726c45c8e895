/* Text for a terminal: always safe, and coloured where that is wanted. */
#pragma once

#include "base/buf.h"

typedef enum {
  STYLE_PLAIN,
  STYLE_BOLD,
  STYLE_DIM,
  STYLE_RED,
  STYLE_GREEN,
  STYLE_YELLOW,
  STYLE_BLUE,
  STYLE_MAGENTA,
  STYLE_CYAN,
} Style;

/* A zeroed one is empty and has no colour. Add line breaks and padding to `text` directly. */
typedef struct {
  Buf text;
  bool is_coloured;
} Page;

/* Whether `fd` is a terminal that can rewrite a line. */
bool style_is_terminal(int fd);

/* Whether it is one, and the user has not set NO_COLOR. */
bool style_wanted(int fd);

/* Both pass their text through text_add_safe, so it cannot break the line. */
void page_add(Page *page, Style style, Str text);
void page_printf(Page *page, Style style, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Around what the caller adds to `text` itself, such as a number. */
void page_open_style(Page *page, Style style);
void page_close_style(Page *page, Style style);

void page_end_line(Page *page);
