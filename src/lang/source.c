#include "lang/source.h"

#include "base/mem.h"
#include "base/text.h"
#include "base/utf8.h"

/* Appends part of a line, and returns how many columns that took. */
static size_t add_quoted(Buf *out, Str text) {
  size_t before = out->size;
  text_add_safe(out, text);
  return utf8_count(str_after(buf_str(out), before));
}

static void add_repeated(Buf *out, char c, size_t count) {
  memset(buf_reserve(out, count), c, count);
  out->size += count;
}

static void add_marked_line(Buf *out, size_t number, Str line, Str marked) {
  const char *line_end = line.data + line.size;
  const char *mark_start = MIN_OF(marked.data, line_end);
  const char *mark_end = MIN_OF(marked.data + marked.size, line_end);
  buf_printf(out, "\n%5zu | ", number);
  size_t indent = add_quoted(out, str_between(line.data, mark_start));
  size_t width = add_quoted(out, str_between(mark_start, mark_end));
  add_quoted(out, str_between(mark_end, line_end));
  buf_add(out, STR("\n      | "));
  add_repeated(out, ' ', indent);
  buf_add_char(out, '^');
  add_repeated(out, '~', width ? width - 1 : 0);
}

bool fail_at(Failure *failure, Span span, const char *format, ...) {
  if (failure->message)
    return false;
  Str file = span.file->text;
  size_t number = 1;
  Str line = {file.data, 0};
  for (const char *at = file.data; at < span.text.data; at++) {
    if (*at == '\n') {
      number++;
      line.data = at + 1;
    }
  }
  while (line.data + line.size < file.data + file.size && !strchr("\r\n", line.data[line.size]))
    line.size++;

  Buf heading = {0};
  buf_printf(&heading, "%s:%zu:%zu: ", span.file->name, number,
             1 + utf8_count(str_between(line.data, span.text.data)));
  va_list args;
  va_start(args, format);
  buf_vprintf(&heading, format, args);
  va_end(args);

  Buf message = {0};
  text_add_safe(&message, buf_str(&heading));
  buf_free(&heading);
  add_marked_line(&message, number, line, span.text);
  failure->message = buf_take(&message);
  return false;
}
