#include "base/text.h"

#include "base/utf8.h"

static bool is_invisible_or_active(uint32_t c) {
  return c < 0x20 || (c >= 0x7F && c <= 0x9F) || c == 0x061C || c == 0x200E || c == 0x200F ||
         (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069) || c == 0xFEFF ||
         c == 0xFFFE || c == 0xFFFF;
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
    } else if (is_invisible_or_active(c) || (c == '[' && str_ends_with(buf_str(out), STR("##")))) {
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
