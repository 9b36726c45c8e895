#include "base/style.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

static const char *const style_codes[] = {
    [STYLE_BOLD] = "1",      [STYLE_DIM] = "2",   [STYLE_RED] = "1;31",   [STYLE_GREEN] = "1;32",
    [STYLE_YELLOW] = "1;33", [STYLE_BLUE] = "34", [STYLE_MAGENTA] = "35", [STYLE_CYAN] = "36",
};

bool style_is_terminal(int fd) {
  const char *terminal = getenv("TERM");
  return isatty(fd) && !(terminal && strcmp(terminal, "dumb") == 0);
}

bool style_wanted(int fd) {
  const char *refusal = getenv("NO_COLOR");
  return style_is_terminal(fd) && !(refusal && *refusal);
}

void page_open_style(Page *page, Style style) {
  if (!page->is_coloured || style == STYLE_PLAIN)
    return;
  buf_add(&page->text, STR("\033["));
  buf_add(&page->text, str_from(style_codes[style]));
  buf_add_char(&page->text, 'm');
}

void page_close_style(Page *page, Style style) {
  if (page->is_coloured && style != STYLE_PLAIN)
    buf_add(&page->text, STR("\033[0m"));
}

void page_add(Page *page, Style style, Str text) {
  if (text.size == 0)
    return;
  page_open_style(page, style);
  text_add_safe(&page->text, text);
  page_close_style(page, style);
}

void page_printf(Page *page, Style style, const char *format, ...) {
  Buf raw = {0};
  va_list args;
  va_start(args, format);
  buf_vprintf(&raw, format, args);
  va_end(args);
  page_add(page, style, buf_str(&raw));
  buf_free(&raw);
}

void page_end_line(Page *page) {
  buf_add_char(&page->text, '\n');
}
