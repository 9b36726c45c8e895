#include "show/text.h"

#include <inttypes.h>

#include "secrets/secrets.h"
#include "view/units.h"

void text_lines_add(TextLines *lines, Str text) {
  buf_drop(&lines->bytes, lines->start);
  lines->start = 0;
  buf_add(&lines->bytes, text);
}

bool text_lines_next(TextLines *lines, bool is_last, Str *line) {
  Str rest = str_after(buf_str(&lines->bytes), lines->start);
  const char *end = str_find(str_after(rest, lines->searched), STR("\n"));
  lines->searched = end || is_last ? 0 : rest.size;
  if (!end && !(is_last && rest.size))
    return false;
  *line = end ? str_between(rest.data, end) : rest;
  if (lines->masks_secrets)
    secrets_mask_line(lines->bytes.data + lines->start, line->size, &lines->is_in_key);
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
