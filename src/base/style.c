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

void page_add(Page *page, Style style, Str text) {
  bool is_styled = page->is_coloured && style != STYLE_PLAIN && text.size;
  if (is_styled)
    buf_printf(&page->text, "\033[%sm", style_codes[style]);
  text_add_safe(&page->text, text);
  if (is_styled)
    buf_add(&page->text, STR("\033[0m"));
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
