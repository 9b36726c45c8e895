#include "base/width.h"

#include <locale.h>
#include <pthread.h>
#include <wchar.h>

#include "base/block.h"
#include "base/mem.h"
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
  if (!text_is_safe(text)) {
    text_add_safe(&safe, text);
    text = buf_str(&safe);
  }
  size_t width = utf8_ascii_size(text);
  for (Str rest = str_after(text, width); rest.size;) {
    uint32_t character = 0;
    rest = str_after(rest, utf8_decode(rest, &character));
    width += character < 0x80 ? 1 : character_width(character);
  }
  buf_free(&safe);
  return width;
}

/* How many characters at the start are printable ASCII. */
static size_t printable_size(Str text) {
  size_t size = 0;
  for (; text.size - size >= BLOCK_SIZE; size += BLOCK_SIZE) {
    Block block = block_at(text.data + size);
    if (block_mask((block < ' ') | (block > '~')))
      break;
  }
  while (size < text.size && text.data[size] >= ' ' && text.data[size] <= '~')
    size++;
  return size;
}

/* Bytes that continue no character go with the one before them, as in utf8_prefix. */
static size_t narrow_size(Str text, size_t most) {
  size_t size = printable_size((Str){text.data, MIN_OF(text.size, most)});
  return size - (size && size < text.size && utf8_is_continuation(text.data[size]));
}

Str text_fitting_part(Str text, size_t room, size_t *spare) {
  Str rest = text;
  while (rest.size) {
    size_t size = narrow_size(rest, room);
    size_t width = size;
    if (size == 0) {
      size = utf8_prefix(rest, 1).size;
      width = text_width((Str){rest.data, size});
    }
    if (width > room)
      break;
    room -= width;
    rest = str_after(rest, size);
  }
  *spare = room;
  return (Str){text.data, text.size - rest.size};
}
