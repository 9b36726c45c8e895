#include "wire/flaw.h"

#include <ctype.h>
#include <strings.h>

#include "base/mem.h"
#include "base/text.h"
#include "base/utf8.h"
#include "wire/extent.h"

enum { SMALLEST_BUFFER = 4096, MOST_KEY_CHARACTERS = 256 };

Flaw flaw_new(Buf *detail, const char *kind, const char *format, ...) {
  detail->size = 0;
  va_list args;
  va_start(args, format);
  buf_vprintf(detail, format, args);
  va_end(args);
  return (Flaw){kind, buf_cstr(detail)};
}

static bool holds(const JsonNode *node, const char *at) {
  return at >= node->text && at < json_end(node);
}

static const JsonNode *innermost_holder(const JsonNode *node, const char *at) {
  JSON_EACH (child, node)
    if (holds(child, at))
      return innermost_holder(child, at);
  return node;
}

Flaw flaw_of_frame(Buf *detail, const JsonNode *frame, const char *bad_utf8,
                   const JsonNode *repeated) {
  Flaw flaw = {0};
  if (bad_utf8 && holds(frame, bad_utf8)) {
    flaw = flaw_new(detail, FLAW_UTF8,
                    "byte 0x%02X is not UTF-8: the text is in another encoding, or was cut inside "
                    "a character",
                    (unsigned char)*bad_utf8);
    flaw.at = innermost_holder(frame, bad_utf8);
  } else if (repeated && repeated != frame && holds(frame, repeated->text)) {
    Buf key = {0};
    text_add_clipped(&key, json_raw_key(repeated), MOST_KEY_CHARACTERS);
    flaw = flaw_new(detail, FLAW_DUPLICATE_KEY, "the key \"%s\" appears twice in one object",
                    buf_cstr(&key));
    flaw.at = repeated;
    buf_free(&key);
  }
  return flaw;
}

static bool is_buffer_size(size_t size) {
  return size && size % SMALLEST_BUFFER == 0;
}

Flaw flaw_of_cut(Buf *detail, const char *kind, size_t size) {
  Flaw flaw = is_buffer_size(size)
                  ? flaw_new(detail, kind,
                             "the message is cut at exactly %zu KiB: probably a short write, or an "
                             "exit before output was flushed",
                             size / 1024)
                  : flaw_new(detail, kind, "the message stops after %zu byte%s, before its end",
                             size, text_plural(size));
  flaw.lost_frame = true;
  return flaw;
}

Flaw flaw_of_splice(Buf *detail, size_t size) {
  Flaw flaw = is_buffer_size(size)
                  ? flaw_new(detail, FLAW_SPLICED,
                             "a message is cut at exactly %zu KiB, and another starts there: a "
                             "short write, or two writes were spliced",
                             size / 1024)
                  : flaw_new(detail, FLAW_SPLICED,
                             "a message starts inside an unfinished one: two writes were spliced, "
                             "or the first was cut short");
  flaw.lost_frame = true;
  return flaw;
}

Flaw flaw_of_short_line(Buf *detail, Str text) {
  Extent extent = {0};
  extent_follow(&extent, text);
  if (!extent.is_in_string || is_buffer_size(text.size))
    return flaw_of_cut(detail, FLAW_TRUNCATED, text.size);
  return (Flaw){FLAW_TRUNCATED,
                "the line ends inside a string: a newline was not escaped, or the message was cut "
                "short",
                .lost_frame = true};
}

Flaw flaw_of_encoding(Str bytes) {
  Str start = {bytes.data, MIN_OF(bytes.size, (size_t)8)};
  if (str_find(start, STR("{\0\"\0")))
    return (Flaw){FLAW_UTF8, "the stream is UTF-16, as PowerShell writes it: write UTF-8",
                  .lost_frame = true};
  if (start.size == 8 && str_starts_with(str_after(start, 2), STR("\0\0{\"")))
    return (Flaw){FLAW_LENGTH, "the length prefix is little-endian: write its high byte first",
                  .lost_frame = true};
  return (Flaw){0};
}

Flaw flaw_of_syntax(Buf *detail, const JsonDoc *doc, Str text) {
  Flaw flaw = flaw_new(detail, FLAW_INVALID_JSON, "invalid JSON at byte %zu of the message: %s",
                       (size_t)(doc->problem_at - text.data) + 1, doc->problem);
  flaw.lost_frame = true;
  return flaw;
}

Flaw flaw_of_body(Buf *detail, Str text) {
  if (str_starts_with(text, STR(UTF8_BOM)))
    return (Flaw){FLAW_BOM, "a byte order mark precedes the message", .lost_frame = true};
  JsonDoc doc = {0};
  Flaw flaw = json_scan(&doc, text) == SCAN_INVALID
                  ? flaw_of_syntax(detail, &doc, text)
                  : flaw_of_cut(detail, FLAW_TRUNCATED, text.size);
  json_doc_free(&doc);
  return flaw;
}

static bool is_name_character(char c) {
  return isalnum((unsigned char)c) || (c && strchr("!#$%&'*+-.^_`|~", c));
}

bool is_header_field(Str line) {
  size_t at = 0;
  while (at < line.size && is_name_character(line.data[at]))
    at++;
  if (at == 0 || !str_starts_with(str_after(line, at), STR(": ")) ||
      !str_ends_with(line, STR("\r\n")))
    return false;
  for (; at < line.size - 2; at++)
    if ((signed char)line.data[at] < ' ' && line.data[at] != '\t')
      return false;
  return true;
}

/* When `text` starts with `prefix` in any case, passes it. */
static bool take_prefix(Str *text, const char *prefix) {
  size_t size = strlen(prefix);
  if (text->size < size || strncasecmp(text->data, prefix, size) != 0)
    return false;
  *text = str_after(*text, size);
  return true;
}

static bool declares_other_charset(Str type) {
  for (; type.size; type = str_after(type, 1)) {
    if (take_prefix(&type, "charset=")) {
      take_prefix(&type, "\"");
      bool is_utf8 = take_prefix(&type, "utf-8") || take_prefix(&type, "utf8");
      return !is_utf8 || (type.size && isalnum((unsigned char)type.data[0]));
    }
  }
  return false;
}

static bool is_count(Str text) {
  for (size_t i = 0; i < text.size; i++)
    if (!char_is_digit(text.data[i]))
      return false;
  return text.size > 0;
}

/* `length` remembers the Content-Length of an earlier line. */
static Flaw flaw_of_field(Buf *detail, Str line, Str *length) {
  if (!str_ends_with(line, STR("\r\n")))
    return flaw_new(detail, FLAW_HEADER, "a header line ends in LF alone, not in CRLF");
  if (str_ends_with(line, STR("\r\r\n")))
    return flaw_new(detail, FLAW_HEADER,
                    "a header line ends in CR CR LF: the stream is probably in text mode");
  if (line.size == 2)
    return (Flaw){0};
  if (!is_header_field(line))
    return flaw_new(detail, FLAW_HEADER, "a header line is not \"Name: value\" in ASCII");
  if (take_prefix(&line, "Content-Type:") && declares_other_charset(line))
    return flaw_new(detail, FLAW_CHARSET, "Content-Type declares a charset other than UTF-8");
  if (!take_prefix(&line, "Content-Length:"))
    return (Flaw){0};
  Str value = str_trim(line);
  if (!is_count(value))
    return flaw_new(detail, FLAW_LENGTH, "Content-Length is not a number");
  if (length->size && !str_equal(*length, value))
    return flaw_new(detail, FLAW_LENGTH, "the header has two different Content-Lengths");
  *length = value;
  return (Flaw){0};
}

Flaw flaw_of_header(Buf *detail, Str header) {
  Str length = {0};
  Str line = {0};
  for (Str rest = header; rest.size; rest = str_after(rest, line.size)) {
    const char *newline = memchr(rest.data, '\n', rest.size);
    line = newline ? str_between(rest.data, newline + 1) : rest;
    Flaw flaw = flaw_of_field(detail, line, &length);
    if (flaw.kind)
      return flaw;
  }
  if (length.size == 0)
    return flaw_new(detail, FLAW_LENGTH, "the header has no Content-Length");
  if (line.size != 2)
    return flaw_new(detail, FLAW_HEADER, "no empty line follows the header");
  return (Flaw){0};
}

Flaw flaw_of_placeholder(Buf *detail, const JsonNode *frame, Str placeholder) {
  Flaw flaw = flaw_new(detail, FLAW_PLACEHOLDER, "%.*s", STR_ARG(placeholder));
  for (const JsonNode *node = frame; node < frame + frame->span; node++)
    flaw.lost_frame |= json_named(node, placeholder) != NULL;
  return flaw;
}
