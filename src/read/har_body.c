#include "read/har_body.h"

#include "base/base64.h"
#include "base/utf8.h"
#include "wire/http_credentials.h"
#include "json/escape.h"

enum { SHORT_ESCAPE = 2, UNICODE_ESCAPE = 6, SURROGATE_PAIR = 12 };

/* MIME breaks base64 into lines. */
static Str without_line_breaks(Str text, Arena *arena) {
  char *kept = (char *)arena_str(arena, text).data;
  size_t size = 0;
  for (size_t i = 0; i < text.size; i++)
    if (text.data[i] != '\n' && text.data[i] != '\r')
      kept[size++] = text.data[i];
  return (Str){kept, size};
}

/* False when base64 is broken. */
static bool load(HarBody *body, const JsonNode *text, bool is_base64, Location at) {
  Str raw = json_is(text, NODE_STRING) ? json_raw_string(text) : STR("");
  body->bytes.size = 0;
  Arena arena = {0};
  Str decoded = raw.size ? json_decoded(text, &arena) : raw;
  if (!is_base64)
    buf_add(&body->bytes, decoded);
  bool is_valid = !is_base64 || base64_decode(without_line_breaks(decoded, &arena), &body->bytes);
  arena_free(&arena);
  body->raw = is_base64 ? STR("") : raw;
  body->offset = 0;
  body->location = at;
  body->location.column += body->raw.size > 0; /* the quote */
  return is_valid;
}

bool har_body_open(HarBody *body, const JsonNode *holder, Location at, int64_t size,
                   bool is_event_stream) {
  bool is_base64 = json_is_text(json_member(holder, "encoding"), STR("base64"));
  bool is_valid = load(body, json_member(holder, "text"), is_base64, at);
  sse_free(&body->splitter);
  body->splitter = (SseSplitter){0};
  body->rest = buf_str(&body->bytes);
  body->is_event_stream = is_event_stream;
  body->is_short = size > (int64_t)body->bytes.size;
  return is_valid;
}

static size_t escape_size(Str raw) {
  if (raw.data[1] != 'u')
    return SHORT_ESCAPE;
  char bytes[SURROGATE_PAIR];
  bool may_be_pair = str_starts_with(str_after(raw, UNICODE_ESCAPE), STR("\\u"));
  return may_be_pair && (raw.data[2] | ' ') == 'd' &&
                 json_unescape((Str){raw.data, SURROGATE_PAIR}, bytes) == UTF8_MAX_BYTES
             ? SURROGATE_PAIR
             : UNICODE_ESCAPE;
}

/* Follows the string through one escape, or up to the next, but not beyond `end` in the bytes. */
static void follow(HarBody *body, size_t end) {
  Str step = {body->raw.data, MIN_OF(body->raw.size, end - body->offset)};
  const char *escape = memchr(step.data, '\\', step.size);
  if (escape == step.data) {
    char bytes[SURROGATE_PAIR];
    step.size = escape_size(body->raw);
    body->offset += json_unescape(step, bytes);
  } else {
    step = escape ? str_between(step.data, escape) : step;
    body->offset += step.size;
  }
  body->location.column += (uint32_t)utf8_count(step);
  body->raw = str_after(body->raw, step.size);
}

/* `frame` is mostly a part of the bytes, from `start` on. An event of several lines is not. */
static void add_frame(HarBody *body, MadeRecord *made, Str frame, size_t start) {
  buf_add(&made->text, STR(",\"frame\":"));
  if (!body->raw.size || !str_starts_with(str_after(buf_str(&body->bytes), start), frame)) {
    buf_add(&made->text, frame);
    return;
  }
  while (body->offset < start + frame.size) {
    size_t from = body->offset;
    made_mark(made, body->location, true);
    follow(body, start + frame.size);
    buf_add(&made->text, (Str){body->bytes.data + from, body->offset - from});
  }
}

static void add_text(MadeRecord *made, Str text) {
  if (utf8_valid_size(text) < text.size) {
    buf_add(&made->text, STR(",\"base64\":\""));
    base64_encode(text, &made->text);
    buf_add_char(&made->text, '"');
    return;
  }
  /* It may be a URL, or a form. */
  Buf safe = {0};
  http_add_path(&safe, text);
  buf_add(&made->text, STR(",\"text\":"));
  json_add_string(&made->text, buf_str(&safe));
  buf_free(&safe);
}

static void add_content(HarBody *body, MadeRecord *made, Str content, size_t start, bool is_json) {
  while (body->raw.size && body->offset < start)
    follow(body, start);
  made->parts.items->start = body->location;
  if (is_json)
    add_frame(body, made, content, start);
  else
    add_text(made, content);
}

static bool scans(HarBody *body, Str text) {
  return json_scan(&body->doc, text) <= SCAN_BAD_UTF8;
}

static bool add_event(HarBody *body, MadeRecord *made) {
  SseSplitter *splitter = &body->splitter;
  if (!sse_take(splitter, &body->rest)) {
    body->is_short |= splitter->has[SSE_DATA];
    splitter->has[SSE_DATA] = false;
    return false;
  }
  Str data = buf_str(&splitter->values[SSE_DATA]);
  buf_add(&made->text, STR(",\"sse\":"));
  sse_add_fields(&made->text, splitter);
  add_content(body, made, data, data.size ? splitter->data_offset : 0,
              data.size && scans(body, data));
  return true;
}

/* Sizes in archives are often wrong, so a body that is JSON is taken to be whole. */
static bool add_whole(HarBody *body, MadeRecord *made) {
  Str content = body->rest;
  body->rest = (Str){0};
  bool is_json = content.size && scans(body, content);
  body->is_short &= !is_json;
  if (content.size == 0 || body->is_short)
    return false;
  add_content(body, made, content, 0, is_json);
  return true;
}

bool har_body_add_next(HarBody *body, MadeRecord *made) {
  if (body->is_event_stream ? add_event(body, made) : add_whole(body, made))
    return true;
  if (!body->is_short)
    return false;
  body->is_short = false;
  buf_add(&made->text, STR(",\"event\":\"omitted\",\"cause\":\"missing\""));
  return true;
}

void har_body_add_string(HarBody *body, MadeRecord *made, const JsonNode *string, Location at) {
  load(body, string, false, at);
  Str content = buf_str(&body->bytes);
  add_content(body, made, content, 0, content.size && scans(body, content));
}

void har_body_free(HarBody *body) {
  buf_free(&body->bytes);
  sse_free(&body->splitter);
  json_doc_free(&body->doc);
}
