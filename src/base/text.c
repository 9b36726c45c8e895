#include "base/text.h"

#include "base/block.h"
#include "base/mem.h"
#include "base/utf8.h"

static bool is_invisible_or_active(uint32_t c) {
  return c < 0x20 || (c >= 0x7F && c <= 0x9F) || c == 0x061C || c == 0x200E || c == 0x200F ||
         (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069) || c == 0xFEFF ||
         c == 0xFFFE || c == 0xFFFF;
}

static bool is_letter(char c) {
  return (c | ' ') >= 'a' && (c | ' ') <= 'z';
}

/* GitLab's sections and Jenkins's console notes are not here: they need a control character. */
bool text_completes_command(Str before, uint32_t c) {
  switch (c) {
  case '[': /* GitHub's ##[, Azure's ##vso[, ##teamcity[, ##octopus[ and the like */
    while (before.size && is_letter(before.data[before.size - 1]))
      before.size--;
    return str_ends_with(before, STR("##"));
  case ':':
    return str_ends_with(before, STR("travis_fold")) || str_ends_with(before, STR("travis_time"));
  case '|': /* in a JUnit report, this makes Jenkins, GitLab and Azure publish a file */
    return str_ends_with(before, STR("[[ATTACHMENT"));
  default:
    return false;
  }
}

bool text_is_line_command(Str text) {
  /* Buildkite's groups, and Buildbot's annotations. */
  static const char *const markers[] = {"--- ", "+++ ", "~~~ ", "^^^ ", "@@@"};
  for (size_t i = 0; i < COUNT_OF(markers); i++)
    if (str_starts_with(text, str_from(markers[i])))
      return true;
  /* GitHub's runner first trims white space, of which Unicode has many kinds. */
  while (text.size && (text.data[0] == ' ' || text.data[0] & 0x80))
    text = str_after(text, 1);
  return str_starts_with(text, STR("::"));
}

size_t text_plain_size(Str text, char first_stop, char second_stop) {
  size_t size = 0;
  for (; text.size - size >= BLOCK_SIZE; size += BLOCK_SIZE) {
    Block block = block_at(text.data + size);
    uint32_t others =
        block_mask((block < ' ') | (block > '~') | (block == '[') |
                   (block == (signed char)first_stop) | (block == (signed char)second_stop));
    if (others)
      return size + mask_first(others);
  }
  while (size < text.size && text_is_plain(text.data[size], first_stop, second_stop))
    size++;
  return size;
}

/* How much of the start of `text` may follow `before` as it is: a run of plain characters, one
 * other character, or nothing. */
static size_t safe_size(Str before, Str text) {
  size_t plain = text_plain_size(text, ':', '|'); /* those may complete a command too */
  if (plain)
    return plain;
  uint32_t c;
  size_t size = utf8_decode(text, &c);
  return size && !is_invisible_or_active(c) && !text_completes_command(before, c) ? size : 0;
}

/* Appends the escape for what starts `text`, and returns how many bytes that stands for. */
static size_t add_escape(Buf *out, Str text) {
  uint32_t c;
  size_t size = utf8_decode(text, &c);
  if (size == 0)
    buf_printf(out, "\\x%02x", (unsigned char)text.data[0]);
  else if (c == '\n' || c == '\r' || c == '\t')
    buf_add(out, c == '\n' ? STR("\\n") : c == '\r' ? STR("\\r") : STR("\\t"));
  else
    buf_printf(out, "\\u%04x", (unsigned)c);
  return size ? size : 1;
}

void text_add_safe(Buf *out, Str text) {
  while (text.size) {
    size_t size = safe_size(buf_str(out), text);
    buf_add(out, (Str){text.data, size});
    text = str_after(text, size ? size : add_escape(out, text));
  }
}

bool text_is_safe(Str text) {
  for (size_t at = 0, size; at < text.size; at += size)
    if (!(size = safe_size((Str){text.data, at}, str_after(text, at))))
      return false;
  return true;
}

void text_vprintf_safe(Buf *out, const char *format, va_list args) {
  Buf raw = {0};
  buf_vprintf(&raw, format, args);
  text_add_safe(out, buf_str(&raw));
  buf_free(&raw);
}

void text_add_clipped(Buf *out, Str text, size_t characters) {
  Str shown = text.size <= characters ? text : utf8_prefix(text, characters);
  buf_add(out, shown);
  if (shown.size < text.size)
    buf_add(out, STR("…"));
}
