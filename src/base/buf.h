/* A growing run of bytes. A zeroed one is empty. */
#pragma once

#include <stdarg.h>

#include "base/str.h"

typedef struct {
  char *data;
  size_t size, capacity;
} Buf;

void buf_free(Buf *buf);

/* For buf_reserve, when there is too little room. */
void buf_grow(Buf *buf, size_t extra);

/* Makes room for `extra` more bytes and returns where they go. The caller adds to `size`. */
__attribute__((returns_nonnull)) static inline char *buf_reserve(Buf *buf, size_t extra) {
  if (!buf->data || extra > buf->capacity - buf->size)
    buf_grow(buf, extra);
  return buf->data + buf->size;
}

/* `text` must not lie inside `buf`. */
static inline void buf_add(Buf *buf, Str text) {
  if (text.size == 0)
    return;
  memcpy(buf_reserve(buf, text.size), text.data, text.size);
  buf->size += text.size;
}

static inline void buf_add_char(Buf *buf, char c) {
  *buf_reserve(buf, 1) = c;
  buf->size++;
}

static inline void buf_add_spaces(Buf *buf, size_t count) {
  memset(buf_reserve(buf, count), ' ', count);
  buf->size += count;
}

void buf_printf(Buf *buf, const char *format, ...) __attribute__((format(printf, 2, 3)));
void buf_vprintf(Buf *buf, const char *format, va_list args) __attribute__((format(printf, 2, 0)));

/* Removes the first `count` bytes. */
void buf_drop(Buf *buf, size_t count);

/* The bytes followed by a NUL, valid until the next change. */
const char *buf_cstr(Buf *buf);

/* The bytes followed by a NUL, for the caller to free. The buffer is left empty. */
char *buf_take(Buf *buf);

static inline Str buf_str(const Buf *buf) {
  return (Str){buf->data, buf->size};
}
