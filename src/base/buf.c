#include "base/buf.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/mem.h"

void buf_free(Buf *buf) {
  free(buf->data);
  *buf = (Buf){0};
}

char *buf_reserve(Buf *buf, size_t extra) {
  if (!buf->data || extra > buf->capacity - buf->size) {
    size_t needed;
    if (__builtin_add_overflow(buf->size, extra, &needed))
      mem_exhausted();
    buf->capacity = MAX_OF(needed, buf->capacity + buf->capacity / 2 + 64);
    buf->data = mem_resize(buf->data, buf->capacity, 1);
  }
  return buf->data + buf->size;
}

void buf_add(Buf *buf, Str text) {
  if (text.size == 0)
    return;
  memcpy(buf_reserve(buf, text.size), text.data, text.size);
  buf->size += text.size;
}

void buf_add_char(Buf *buf, char c) {
  *buf_reserve(buf, 1) = c;
  buf->size++;
}

void buf_vprintf(Buf *buf, const char *format, va_list args) {
  va_list again;
  va_copy(again, args);
  int size = vsnprintf(NULL, 0, format, again);
  va_end(again);
  if (size < 0)
    mem_exhausted();
  vsnprintf(buf_reserve(buf, (size_t)size + 1), (size_t)size + 1, format, args);
  buf->size += (size_t)size;
}

void buf_printf(Buf *buf, const char *format, ...) {
  va_list args;
  va_start(args, format);
  buf_vprintf(buf, format, args);
  va_end(args);
}

void buf_drop(Buf *buf, size_t count) {
  if (count == 0)
    return;
  buf->size -= count;
  memmove(buf->data, buf->data + count, buf->size);
}

const char *buf_cstr(Buf *buf) {
  *buf_reserve(buf, 1) = '\0';
  return buf->data;
}

char *buf_take(Buf *buf) {
  buf_cstr(buf);
  char *text = buf->data;
  *buf = (Buf){0};
  return text;
}
