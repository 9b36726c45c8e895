#include "base/utf8.h"

#include "base/block.h"

size_t utf8_decode(Str text, uint32_t *code_point) {
  if (text.size == 0)
    return 0;
  unsigned char lead = (unsigned char)text.data[0];
  size_t size = lead < 0x80 ? 1 : utf8_wide_size(text);
  if (size == 0)
    return 0;
  *code_point = size == 1 ? lead : lead & (0x7FU >> size);
  for (size_t i = 1; i < size; i++)
    *code_point = *code_point << 6 | (text.data[i] & 0x3F);
  return size;
}

size_t utf8_encode(uint32_t code_point, char *out) {
  static const unsigned char lead_for_size[] = {0, 0, 0xC0, 0xE0, 0xF0};
  size_t size = code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
  for (size_t i = size - 1; i > 0; i--, code_point >>= 6)
    out[i] = (char)(0x80 | (code_point & 0x3F));
  out[0] = (char)(lead_for_size[size] | code_point);
  return size;
}

size_t utf8_ascii_size(Str text) {
  size_t size = 0;
  for (; text.size - size >= BLOCK_SIZE; size += BLOCK_SIZE) {
    uint32_t wide = block_mask(block_at(text.data + size) < 0);
    if (wide)
      return size + mask_first(wide);
  }
  /* The last block may overlap the one before. */
  if (size && !block_mask(block_at(text.data + text.size - BLOCK_SIZE) < 0))
    return text.size;
  while (size < text.size && !(text.data[size] & 0x80))
    size++;
  return size;
}

size_t utf8_valid_size(Str text) {
  size_t valid = utf8_ascii_size(text);
  while (valid < text.size) {
    size_t size = text.data[valid] & 0x80 ? utf8_wide_size(str_after(text, valid)) : 1;
    if (size == 0)
      break;
    valid += size;
  }
  return valid;
}

static ALWAYS_INLINE uint32_t continuations_at(const char *bytes) {
  return block_mask(block_at(bytes) < (signed char)0xC0);
}

static ALWAYS_INLINE size_t count_bits(uint32_t mask) {
  return mask ? (size_t)__builtin_popcount(mask) : 0;
}

size_t utf8_count(Str text) {
  size_t count = text.size;
  if (text.size < BLOCK_SIZE) {
    for (size_t i = 0; i < text.size; i++)
      count -= utf8_is_continuation(text.data[i]);
    return count;
  }
  const char *at = text.data;
  const char *last = text.data + text.size - BLOCK_SIZE;
  for (; at < last; at += BLOCK_SIZE)
    count -= count_bits(continuations_at(at));
  /* The last block may overlap the one before. */
  return count - count_bits(continuations_at(last) >> (at - last));
}

Str utf8_prefix(Str text, size_t count) {
  size_t size = utf8_ascii_size((Str){text.data, count < text.size ? count : text.size});
  count -= size;
  while (size < text.size && (utf8_is_continuation(text.data[size]) || count-- > 0))
    size++;
  return (Str){text.data, size};
}
