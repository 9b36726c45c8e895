#include "read/window.h"

#include "base/limits.h"
#include "base/utf8.h"
#include "wire/extent.h"

/* The largest frame, and room for the rest of its record. */
#define MOST_HELD (LIMIT_FRAME_BYTES + MIB)

void window_init(Window *window, ByteSource source) {
  *window = (Window){.decoder.source = source, .position = {.line = 1, .column = 1}};
}

void window_close(Window *window) {
  decoder_close(&window->decoder);
  buf_free(&window->text);
}

void window_count_columns(Window *window) {
  if (window->counted == window->at)
    return;
  Str passed = {window->text.data + window->counted, window->at - window->counted};
  uint64_t column = window->position.column + (uint64_t)utf8_count(passed);
  window->position.column = column < UINT32_MAX ? (uint32_t)column : UINT32_MAX;
  window->counted = window->at;
}

static void drop_passed(Window *window) {
  window_count_columns(window);
  if (window->drop_text)
    window->drop_text(window->drop_context, &window->text, window->at);
  else
    buf_drop(&window->text, window->at);
  window->at = window->counted = 0;
}

bool window_grow(Window *window) {
  if (window->at)
    drop_passed(window);
  window->is_over_limit = window->text.size > MOST_HELD;
  return !window->is_over_limit && decoder_read(&window->decoder, &window->text);
}

bool window_has(Window *window, size_t offset, Str wanted) {
  for (size_t i = 0; i < wanted.size; i++)
    if (window_peek(window, offset + i) != (unsigned char)wanted.data[i])
      return false;
  return true;
}

Str window_line(Window *window, size_t offset, size_t most) {
  size_t size = 0;
  for (; size < most; size++) {
    int c = window_peek(window, offset + size);
    if (c == WINDOW_END || c == '\n' || c == '\r')
      break;
  }
  return (Str){window_rest(window, offset).data, size};
}

static bool is_json_space(int c) {
  return c == '\n' || c == ' ' || c == '\r' || c == '\t';
}

size_t window_token(Window *window, size_t offset) {
  while (is_json_space(window_peek(window, offset)))
    offset++;
  return offset;
}

static bool may_go_on(const Window *window, ScanStatus status, const JsonDoc *doc) {
  return status == SCAN_INCOMPLETE || (status == SCAN_OK && doc->nodes->type == NODE_NUMBER &&
                                       doc->end == window->text.data + window->text.size);
}

/* Brackets may never balance in broken text, so each fourfold growth gets a proper scan. */
static OUT_OF_LINE ScanStatus scan_growing(Window *window, size_t offset, size_t most,
                                           JsonDoc *doc) {
  Extent extent = {0};
  for (;;) {
    size_t scanned = window_rest(window, offset).size;
    bool has_more;
    Str text;
    do {
      has_more = window_rest(window, offset).size < most && window_grow(window);
      text = window_rest(window, offset);
    } while (has_more && text.size / 4 < scanned && extent_follow(&extent, text) == EXTENT_OPEN);
    ScanStatus status = json_scan_first(doc, text);
    if (!has_more || !may_go_on(window, status, doc))
      return status;
  }
}

ScanStatus window_scan(Window *window, size_t offset, size_t most, JsonDoc *doc) {
  ScanStatus status = json_scan_first(doc, window_rest(window, offset));
  return may_go_on(window, status, doc) ? scan_growing(window, offset, most, doc) : status;
}

static void start_line(Window *window, size_t at, size_t newlines) {
  window->position = (Location){.line = window->position.line + newlines, .column = 1};
  window->counted = at;
}

void window_pass(Window *window, size_t size) {
  for (; size > 0; size--)
    if (window->text.data[window->at++] == '\n')
      start_line(window, window->at, 1);
}

void window_pass_value(Window *window, const JsonDoc *doc) {
  window->at = (size_t)(doc->end - window->text.data);
  if (doc->newlines == 0)
    return;
  size_t line_start = window->at;
  while (window->text.data[line_start - 1] != '\n')
    line_start--;
  start_line(window, line_start, doc->newlines);
}

int window_pass_space(Window *window) {
  for (;;) {
    int c = window_peek(window, 0);
    if (c == '\n') {
      start_line(window, ++window->at, 1);
    } else if (is_json_space(c)) {
      window->at++;
    } else if (c == (unsigned char)UTF8_BOM[0] && window_has(window, 0, STR(UTF8_BOM))) {
      window_count_columns(window); /* editors give the mark no column */
      window->at = window->counted = window->at + strlen(UTF8_BOM);
    } else {
      return c;
    }
  }
}
