#include "wire/sse.h"

#include <inttypes.h>

#include "base/mem.h"
#include "base/utf8.h"
#include "json/escape.h"
#include "json/node.h"

/* Only data may be long: the rest of another field is dropped. */
enum { MOST_FIELD_BYTES = 64 * 1024, MOST_RETRY_DIGITS = 18 };

static const char *const field_names[SSE_FIELDS] = {"data", "id", "event", "retry"};

static void pass(SseSplitter *splitter, Str *bytes, size_t count) {
  splitter->offset += count;
  *bytes = str_after(*bytes, count);
}

static Str line_name(const SseSplitter *splitter) {
  Str name = {splitter->name, MIN_OF(splitter->name_size, sizeof splitter->name)};
  bool is_first_line = splitter->offset == splitter->name_size;
  return is_first_line && str_starts_with(name, STR(UTF8_BOM)) ? str_after(name, strlen(UTF8_BOM))
                                                               : name;
}

static void start_value(SseSplitter *splitter) {
  SseField field = SSE_DATA;
  while (field < SSE_FIELDS && !str_is(line_name(splitter), field_names[field]))
    field++;
  splitter->field = field;
  if (field == SSE_FIELDS)
    return;
  if (field != SSE_DATA)
    splitter->values[field].size = 0;
  else if (splitter->has[field])
    buf_add_char(&splitter->values[field], '\n');
  else
    splitter->data_offset = 0;
  splitter->has[field] = true;
}

static bool is_line_end(char c) {
  return c == '\n' || c == '\r';
}

static void take_value(SseSplitter *splitter, Str *bytes) {
  size_t size = 0;
  while (size < bytes->size && !is_line_end(bytes->data[size]))
    size++;
  if (splitter->field == SSE_DATA) {
    if (!splitter->data_offset)
      splitter->data_offset = splitter->offset;
    buf_add(&splitter->values[SSE_DATA], (Str){bytes->data, size});
  } else if (splitter->field != SSE_FIELDS) {
    Buf *value = &splitter->values[splitter->field];
    buf_add(value, (Str){bytes->data, MIN_OF(size, MOST_FIELD_BYTES - value->size)});
  }
  pass(splitter, bytes, size);
}

static void end_line(SseSplitter *splitter) {
  if (splitter->phase == SSE_IN_NAME && line_name(splitter).size == 0)
    for (SseField field = SSE_DATA; field < SSE_FIELDS; field++)
      splitter->is_whole |= splitter->has[field];
  else if (splitter->phase == SSE_IN_NAME)
    start_value(splitter);
  splitter->phase = SSE_IN_NAME;
  splitter->name_size = 0;
}

static void take_name(SseSplitter *splitter, char c) {
  if (c == ':') {
    start_value(splitter);
    splitter->phase = SSE_AFTER_COLON;
  } else if (splitter->name_size++ < sizeof splitter->name) {
    splitter->name[splitter->name_size - 1] = c;
  }
}

bool sse_take(SseSplitter *splitter, Str *bytes) {
  for (SseField field = SSE_DATA; splitter->is_whole && field < SSE_FIELDS; field++) {
    splitter->values[field].size = 0;
    splitter->has[field] = false;
  }
  splitter->is_whole = false;
  while (bytes->size && !splitter->is_whole) {
    char c = bytes->data[0];
    bool is_rest_of_crlf = c == '\n' && splitter->is_after_cr;
    splitter->is_after_cr = c == '\r';
    if (is_line_end(c)) {
      if (!is_rest_of_crlf)
        end_line(splitter);
      pass(splitter, bytes, 1);
    } else if (splitter->phase == SSE_IN_NAME) {
      take_name(splitter, c);
      pass(splitter, bytes, 1);
    } else if (splitter->phase == SSE_AFTER_COLON) {
      splitter->phase = SSE_IN_VALUE;
      pass(splitter, bytes, c == ' ');
    } else {
      take_value(splitter, bytes);
    }
  }
  return splitter->is_whole;
}

static bool is_count(Str text) {
  for (size_t i = 0; i < text.size; i++)
    if (!char_is_digit(text.data[i]))
      return false;
  return text.size > 0 && text.size <= MOST_RETRY_DIGITS;
}

void sse_add_fields(Buf *out, const SseSplitter *splitter) {
  const char *comma = "";
  buf_add_char(out, '{');
  for (SseField field = SSE_ID; field < SSE_FIELDS; field++) {
    Str value = buf_str(&splitter->values[field]);
    if (!splitter->has[field] || (field == SSE_RETRY && !is_count(value)))
      continue;
    buf_printf(out, "%s\"%s\":", comma, field_names[field]);
    comma = ",";
    if (field == SSE_RETRY)
      buf_printf(out, "%" PRIu64, json_digits(value));
    else
      json_add_string(out, value);
  }
  buf_add_char(out, '}');
}

void sse_free(SseSplitter *splitter) {
  for (SseField field = SSE_DATA; field < SSE_FIELDS; field++)
    buf_free(&splitter->values[field]);
}
