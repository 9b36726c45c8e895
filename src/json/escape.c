#include "json/escape.h"

#include "base/utf8.h"
#include "json/plain.h"

static const char escape_letters[] = "bfnrt";
static const char escaped_controls[] = "\b\f\n\r\t";

static uint32_t hex4(const char *digits) {
  uint32_t value = 0;
  for (int i = 0; i < 4; i++)
    value = value << 4 | (char_is_digit(digits[i]) ? digits[i] - '0' : (digits[i] | 32) - 'a' + 10);
  return value;
}

/* Decodes the escape or the byte that starts `raw`, and moves past it. */
static size_t decode_next(Str *raw, char *out) {
  const char *at = raw->data;
  if (at[0] != '\\') {
    *raw = str_after(*raw, 1);
    *out = at[0];
    return 1;
  }
  if (at[1] != 'u') {
    *raw = str_after(*raw, 2);
    const char *letter = strchr(escape_letters, at[1]);
    *out = *(letter ? &escaped_controls[letter - escape_letters] : &at[1]);
    return 1;
  }
  uint32_t unit = hex4(at + 2);
  *raw = str_after(*raw, 6);
  if ((unit & 0xFC00) == 0xD800 && str_starts_with(*raw, STR("\\u"))) {
    uint32_t low = hex4(raw->data + 2);
    if ((low & 0xFC00) == 0xDC00) {
      unit = 0x10000 + ((unit & 0x3FF) << 10 | (low & 0x3FF));
      *raw = str_after(*raw, 6);
    }
  }
  return utf8_encode(unit, out);
}

size_t json_unescape(Str raw, char *out) {
  size_t size = 0;
  while (raw.size) {
    const char *backslash = memchr(raw.data, '\\', raw.size);
    size_t plain = backslash ? (size_t)(backslash - raw.data) : raw.size;
    memcpy(out + size, raw.data, plain);
    size += plain;
    raw = str_after(raw, plain);
    if (raw.size)
      size += decode_next(&raw, out + size);
  }
  return size;
}

bool json_unescapes_to(Str raw, Str text) {
  while (raw.size) {
    char bytes[UTF8_MAX_BYTES];
    size_t size = decode_next(&raw, bytes);
    if (text.size < size || memcmp(text.data, bytes, size) != 0)
      return false;
    text = str_after(text, size);
  }
  return text.size == 0;
}

/* Appends the character that ended a plain run, and returns its size in `text`. */
static size_t add_special(Buf *out, Str text) {
  uint32_t c;
  size_t size = utf8_decode(text, &c);
  if (size != 1) {
    buf_add(out, size ? (Str){text.data, size} : STR("\\ufffd"));
    return size ? size : 1;
  }
  const char *control = memchr(escaped_controls, (int)c, sizeof escaped_controls - 1);
  if (c < 0x20 && !control) {
    buf_printf(out, "\\u%04x", (unsigned)c);
  } else {
    buf_add_char(out, '\\');
    buf_add_char(out, *(control ? &escape_letters[control - escaped_controls] : text.data));
  }
  return 1;
}

void json_add_string(Buf *out, Str text) {
  buf_add_char(out, '"');
  while (text.size) {
    Str plain = str_between(text.data, json_skip_plain(text.data, text.data + text.size));
    buf_add(out, plain);
    text = str_after(text, plain.size);
    if (text.size)
      text = str_after(text, add_special(out, text));
  }
  buf_add_char(out, '"');
}
