#include "base/base64.h"

#include <stdint.h>

void base64_encode(Str bytes, Buf *out) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  char *next = buf_reserve(out, (bytes.size + 2) / 3 * 4);
  for (size_t at = 0; at < bytes.size; at += 3) {
    uint32_t bits = 0;
    for (size_t i = 0; i < 3; i++)
      bits = bits << 8 | (at + i < bytes.size ? (unsigned char)bytes.data[at + i] : 0);
    for (size_t i = 0; i < 4; i++)
      *next++ = at + i <= bytes.size ? digits[bits >> (18 - 6 * i) & 63] : '=';
  }
  out->size = (size_t)(next - out->data);
}

static int digit_value(char c) {
  if (c >= 'A' && c <= 'Z')
    return c - 'A';
  if (c >= 'a' && c <= 'z')
    return c - 'a' + 26;
  if (char_is_digit(c))
    return c - '0' + 52;
  return c == '+' ? 62 : c == '/' ? 63 : -1;
}

bool base64_decode(Str text, Buf *out) {
  if (text.size % 4 == 0)
    text.size -= str_ends_with(text, STR("==")) ? 2 : str_ends_with(text, STR("="));
  char *next = buf_reserve(out, text.size);
  uint32_t bits = 0;
  for (size_t i = 0; i < text.size; i++) {
    int value = digit_value(text.data[i]);
    if (value < 0)
      return false;
    bits = bits << 6 | (uint32_t)value;
    if (i % 4)
      *next++ = (char)(bits >> (6 - i % 4 * 2));
  }
  out->size = (size_t)(next - out->data);
  return text.size % 4 != 1;
}
