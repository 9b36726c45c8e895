#include "show/text.h"

#include <inttypes.h>

#include "secrets/secrets.h"
#include "view/units.h"

void text_lines_add(TextLines *lines, Str text) {
  buf_drop(&lines->bytes, lines->start);
  lines->start = 0;
  buf_add(&lines->bytes, text);
}

static void mask_line(TextLines *lines, char *data, size_t size) {
  Str line = {data, size};
  lines->is_in_key = lines->is_in_key && !secret_line_closes_key(line);
  if (lines->is_in_key)
    secret_mask(data, size);
  else
    secrets_mask_all(data, size);
  lines->is_in_key = lines->is_in_key || secret_line_opens_key(line);
}

bool text_lines_next(TextLines *lines, bool is_last, Str *line) {
  Str rest = str_after(buf_str(&lines->bytes), lines->start);
  const char *end = str_find(str_after(rest, lines->searched), STR("\n"));
  lines->searched = end || is_last ? 0 : rest.size;
  if (!end && !(is_last && rest.size))
    return false;
  *line = end ? str_between(rest.data, end) : rest;
  if (lines->masks_secrets)
    mask_line(lines, lines->bytes.data + lines->start, line->size);
  lines->start += line->size + (end != NULL);
  return true;
}

Str event_describe(const JsonNode *record, Buf *detail) {
  Arena arena = {0};
  int64_t number;
  if (json_int64(json_member(record, "us"), &number))
    buf_printf(detail, "blocked for %s", units_duration(&arena, number));
  else if (json_int64(json_member(record, "signal"), &number))
    buf_printf(detail, "signal %" PRId64, number);
  else if (json_int64(json_member(record, "code"), &number))
    buf_printf(detail, "status %" PRId64, number);
  arena_free(&arena);
  return json_raw_string(json_member(record, "event"));
}
