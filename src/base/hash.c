#include "base/hash.h"

#include <time.h>
#include <unistd.h>
#ifdef HAVE_SYS_RANDOM_H
#include <sys/random.h>
#endif

static uint64_t key[2];

__attribute__((constructor)) static void choose_key(void) {
#ifdef HAVE_GETENTROPY
  if (getentropy(key, sizeof key) == 0)
    return;
#endif
  key[0] = (uint64_t)(uintptr_t)&key * 0x9e3779b97f4a7c15U;
  key[1] = ((uint64_t)time(NULL) << 22 ^ (uint64_t)getpid()) * 0xd6e8feb86659fd93U;
}

/* The two halves of the full product, folded together. */
static uint64_t mix(uint64_t a, uint64_t b) {
#ifdef __SIZEOF_INT128__
  __uint128_t product = (__uint128_t)a * b;
  return (uint64_t)product ^ (uint64_t)(product >> 64);
#else
  uint64_t crossed = (a >> 32) * (uint32_t)b + (b >> 32) * (uint32_t)a;
  return a * b ^ ((a >> 32) * (b >> 32) + (crossed >> 32));
#endif
}

uint64_t hash_pair(uint64_t first, uint64_t second) {
  return mix(first ^ key[0], second ^ key[1]);
}

/* All of fewer than eight bytes, some of them twice, which is quicker than a loop over them. */
static uint64_t short_word(Str bytes) {
  const unsigned char *at = (const unsigned char *)bytes.data;
  if (bytes.size < 4)
    return bytes.size ? at[0] | at[bytes.size / 2] << 8 | at[bytes.size - 1] << 16 : 0;
  uint32_t first;
  uint32_t last;
  memcpy(&first, at, sizeof first);
  memcpy(&last, at + bytes.size - sizeof last, sizeof last);
  return (uint64_t)first << 32 | last;
}

uint64_t hash_bytes(Str bytes) {
  uint64_t state = hash_pair(bytes.size, 0);
  if (bytes.size < 8)
    return hash_pair(short_word(bytes), state);
  const char *last_word = bytes.data + bytes.size - 8;
  const char *at = bytes.data;
  for (; last_word - at > 8; at += 16)
    state = hash_pair(word_at(at), word_at(at + 8) ^ state);
  return hash_pair(hash_pair(word_at(at < last_word ? at : last_word), word_at(last_word) ^ state),
                   state);
}

/* The bytes are the digits of a number in base B, modulo 2^64. Four at a time keep the chain of
 * multiplications short. */
uint64_t hash_running(uint64_t hash, Str bytes) {
  const uint64_t b = 0x9e3779b97f4a7c15U;
  const unsigned char *at = (const unsigned char *)bytes.data;
  size_t left = bytes.size;
  for (; left >= 4; left -= 4, at += 4)
    hash = hash * (b * b * b * b) + (at[0] * (b * b * b) + at[1] * (b * b) + at[2] * b + at[3]);
  for (; left > 0; left--)
    hash = hash * b + *at++;
  return hash;
}
