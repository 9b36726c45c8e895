#include "lang/diagnostics.h"

#include "base/mem.h"
#include "base/text.h"
#include "base/utf8.h"

enum { DIAGNOSTICS_MAX = 100 };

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

/* The line on which `span` starts, and its number. */
static size_t find_line(Span span, Str *line) {
  Str file = span.file->text;
  const char *start = span.text.data;
  while (start > file.data && start[-1] != '\n')
    start--;
  *line = (Str){start, 0};
  while (start + line->size < file.data + file.size && !strchr("\r\n", start[line->size]))
    line->size++;
  return 1 + str_count_newlines(str_between(file.data, start));
}

void span_add_place(Buf *out, Span span) {
  Str line;
  buf_printf(out, "%s:%zu", span.file->name, find_line(span, &line));
}

void span_add_text(Buf *out, Span span) {
  Str text = span.text;
  for (size_t i = 0; i < text.size; i++) {
    if (!char_is_space(text.data[i]))
      buf_add_char(out, text.data[i]);
    else if (i > 0 && !char_is_space(text.data[i - 1]))
      buf_add_char(out, ' ');
  }
}

static void add_diagnostic(Buf *out, const PackDiagnostic *diagnostic) {
  Span span = diagnostic->span;
  Str line;
  size_t number = find_line(span, &line);
  Buf heading = {0};
  buf_printf(&heading, "%s:%zu:%zu: %s%s", span.file->name, number,
             1 + utf8_count(str_between(line.data, span.text.data)),
             diagnostic->is_error ? "" : "warning: ", diagnostic->message);
  text_add_safe(out, buf_str(&heading));
  buf_free(&heading);
  add_marked_line(out, number, line, span.text);
}

/* A pack is compiled again for each pack that uses it, which would repeat its mistakes. */
static bool is_known(const Diagnostics *diagnostics, Span span, const char *message) {
  VEC_EACH (known, &diagnostics->list)
    if (known->span.text.data == span.text.data && strcmp(known->message, message) == 0)
      return true;
  return false;
}

__attribute__((format(printf, 4, 0))) static void
diagnose(Diagnostics *diagnostics, Span span, bool is_error, const char *format, va_list args) {
  /* However many warnings came first, the error that stops the load is shown. */
  bool has_room =
      diagnostics->list.count < DIAGNOSTICS_MAX || (is_error && diagnostics->errors == 0);
  diagnostics->errors += is_error;
  Buf message = {0};
  buf_vprintf(&message, format, args);
  bool is_new = !is_known(diagnostics, span, buf_cstr(&message));
  diagnostics->has_more |= is_new && !has_room;
  if (is_new && has_room)
    VEC_PUSH(&diagnostics->list, (PackDiagnostic){span, is_error, buf_take(&message)});
  buf_free(&message);
}

void diagnose_error(Diagnostics *diagnostics, Span span, const char *format, ...) {
  va_list args;
  va_start(args, format);
  diagnose(diagnostics, span, true, format, args);
  va_end(args);
}

void diagnose_warning(Diagnostics *diagnostics, Span span, const char *format, ...) {
  va_list args;
  va_start(args, format);
  diagnose(diagnostics, span, false, format, args);
  va_end(args);
}

const char *diagnose_suggestion(const Nearest *nearest, Arena *arena) {
  return nearest->best.size ? arena_printf(arena, "; did you mean '%.*s'?", STR_ARG(nearest->best))
                            : "";
}

void diagnose_unknown(Diagnostics *diagnostics, Span span, const char *what,
                      const Nearest *nearest) {
  Arena arena = {0};
  diagnose_error(diagnostics, span, "unknown %s '%.*s'%s", what, STR_ARG(nearest->wanted),
                 diagnose_suggestion(nearest, &arena));
  arena_free(&arena);
}

static int compare_places(const void *left, const void *right) {
  const PackDiagnostic *a = left;
  const PackDiagnostic *b = right;
  ptrdiff_t a_offset = a->span.text.data - a->span.file->text.data;
  ptrdiff_t b_offset = b->span.text.data - b->span.file->text.data;
  int order = strcmp(a->span.file->name, b->span.file->name);
  if (order == 0)
    order = (a_offset > b_offset) - (a_offset < b_offset);
  return order ? order : strcmp(a->message, b->message);
}

char *diagnostics_take(Diagnostics *diagnostics) {
  if (diagnostics->list.count == 0)
    return NULL;
  qsort(diagnostics->list.items, diagnostics->list.count, sizeof(PackDiagnostic), compare_places);
  Buf text = {0};
  VEC_EACH (diagnostic, &diagnostics->list) {
    buf_add(&text, text.size ? STR("\n") : STR(""));
    add_diagnostic(&text, diagnostic);
    free(diagnostic->message);
  }
  if (diagnostics->has_more)
    buf_printf(&text, "\nThere are more than these %d.", DIAGNOSTICS_MAX);
  VEC_FREE(&diagnostics->list);
  *diagnostics = (Diagnostics){0};
  return buf_take(&text);
}

bool diagnostics_pass(Diagnostics *diagnostics, Failure *failure) {
  if (diagnostics->errors == 0)
    return true;
  failure_clear(failure);
  failure->message = diagnostics_take(diagnostics);
  return false;
}
