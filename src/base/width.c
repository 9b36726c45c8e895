#include "base/width.h"

#include <locale.h>
#include <pthread.h>
#include <wchar.h>

#include "base/text.h"
#include "base/utf8.h"

/* What we write is UTF-8 whatever the user's locale, and wcwidth has to be told so. */
static locale_t utf8_locale;

static void load_locale(void) {
  utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

static size_t character_width(uint32_t character) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_locale);
  locale_t before = uselocale(utf8_locale);
  int cells = wcwidth((wchar_t)character);
  uselocale(before);
  return cells < 0 ? 1 : (size_t)cells; /* a terminal draws an unknown character in one cell */
}

size_t text_width(Str text) {
  Buf safe = {0};
  text_add_safe(&safe, text);
  size_t width = 0;
  for (Str rest = buf_str(&safe); rest.size;) {
    uint32_t character = 0;
    rest = str_after(rest, utf8_decode(rest, &character));
    width += character < 0x80 ? 1 : character_width(character);
  }
  buf_free(&safe);
  return width;
}
