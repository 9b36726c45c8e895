#include "base/text.h"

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

void text_add_safe(Buf *out, Str text) {
  while (text.size) {
    uint32_t c;
    size_t size = utf8_decode(text, &c);
    if (size == 0) {
      buf_printf(out, "\\x%02x", (unsigned char)text.data[0]);
      size = 1;
    } else if (c == '\n' || c == '\r' || c == '\t') {
      buf_add(out, c == '\n' ? STR("\\n") : c == '\r' ? STR("\\r") : STR("\\t"));
    } else if (is_invisible_or_active(c) || text_completes_command(buf_str(out), c)) {
      buf_printf(out, "\\u%04x", (unsigned)c);
    } else {
      buf_add(out, (Str){text.data, size});
    }
    text = str_after(text, size);
  }
}

void text_vprintf_safe(Buf *out, const char *format, va_list args) {
  Buf raw = {0};
  buf_vprintf(&raw, format, args);
  text_add_safe(out, buf_str(&raw));
  buf_free(&raw);
}

void text_add_clipped(Buf *out, Str text, size_t characters) {
  Str shown = utf8_prefix(text, characters);
  buf_add(out, shown);
  if (shown.size < text.size)
    buf_add(out, STR("…"));
}
