#include "engine/excerpt.h"

#include "base/mem.h"
#include "base/text.h"
#include "base/utf8.h"

/* In characters. The whole fits a terminal's line. */
enum { WIDTH_BEFORE = 32, WIDTH_IN_ALL = 88 };

Str excerpt_first_line(Str text) {
  size_t size = 0;
  while (size < text.size && text.data[size] != '\n' && text.data[size] != '\r')
    size++;
  return (Str){text.data, size};
}

static void add_lead_in(Buf *out, const char *text_start, const char *value_start) {
  const char *start = value_start;
  size_t width = 0;
  while (start > text_start && start[-1] != '\n' && width < WIDTH_BEFORE)
    width += !utf8_is_continuation(*--start);
  if (start > text_start && start[-1] != '\n' &&
      !(char_is_space(start[-1]) && char_is_space(*start)))
    buf_add(out, STR("…"));
  while (start < value_start && char_is_space(*start))
    start++;
  buf_add(out, str_between(start, value_start));
}

Excerpt excerpt_cut(Str text, Str value, Arena *arena) {
  Buf line = {0};
  add_lead_in(&line, text.data, value.data);
  size_t start = line.size;
  size_t room = WIDTH_IN_ALL - utf8_count(buf_str(&line));
  Str rest = utf8_prefix(str_between(value.data, text.data + text.size), room + 1);
  rest = excerpt_first_line(rest);
  text_add_clipped(&line, rest, room);
  size_t size = MIN_OF(value.size, utf8_prefix(rest, room).size);
  Excerpt excerpt = {arena_str(arena, buf_str(&line)), start, size};
  buf_free(&line);
  return excerpt;
}
