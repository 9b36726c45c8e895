#include "engine/stderr_tail.h"

#include "base/mem.h"
#include "base/utf8.h"
#include "secrets/secrets.h"

#define SHOWN_BYTES ((size_t)16 << 10)

/* More is kept than is shown, so that a secret which starts before the shown part is recognised. */
#define KEPT_BYTES (4 * SHOWN_BYTES)

static Str last_bytes(Str text, size_t count) {
  return str_after(text, text.size - MIN_OF(text.size, count));
}

void stderr_tail_add(StderrTail *tail, Str bytes) {
  buf_add(&tail->bytes, last_bytes(bytes, KEPT_BYTES));
  if (tail->bytes.size > 2 * KEPT_BYTES)
    buf_drop(&tail->bytes, tail->bytes.size - KEPT_BYTES);
}

void stderr_tail_free(StderrTail *tail) {
  buf_free(&tail->bytes);
}

/* The size of the colour code that `text` starts with, such as ESC [1;31m, or 0. */
static size_t colour_code_size(Str text) {
  if (!str_starts_with(text, STR("\033[")))
    return 0;
  size_t size = 2;
  while (size < text.size && text.data[size] >= '0' && text.data[size] <= ';')
    size++;
  return size < text.size && text.data[size] == 'm' ? size + 1 : 0;
}

Str stderr_tail_text(const StderrTail *tail, Arena *arena) {
  Buf plain = {0};
  for (Str rest = buf_str(&tail->bytes); rest.size;) {
    size_t skipped = colour_code_size(rest);
    if (!skipped)
      buf_add_char(&plain, rest.data[0]);
    rest = str_after(rest, skipped ? skipped : 1);
  }
  secrets_mask_all(plain.data, plain.size);
  Str shown = last_bytes(buf_str(&plain), SHOWN_BYTES);
  while (shown.size && utf8_is_continuation(shown.data[0]))
    shown = str_after(shown, 1);
  shown = arena_str(arena, shown);
  buf_free(&plain);
  return shown;
}
