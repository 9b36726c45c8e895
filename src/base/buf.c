#include "base/buf.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/mem.h"

void buf_free(Buf *buf) {
  free(buf->data);
  *buf = (Buf){0};
}

void buf_grow(Buf *buf, size_t extra) {
  size_t needed;
  if (__builtin_add_overflow(buf->size, extra, &needed))
    mem_exhausted();
  buf->capacity = MAX_OF(needed, buf->capacity + buf->capacity / 2 + 64);
  buf->data = mem_resize(buf->data, buf->capacity, 1);
}

/* Most text fits the room that there is, and is formatted only once. */
void buf_vprintf(Buf *buf, const char *format, va_list args) {
  char *start = buf_reserve(buf, 1);
  size_t room = MIN_OF(buf->capacity - buf->size, (size_t)INT_MAX);
  va_list first;
  va_copy(first, args);
  int size = vsnprintf(start, room, format, first);
  va_end(first);
  if (size < 0)
    mem_exhausted();
  if ((size_t)size >= room)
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
