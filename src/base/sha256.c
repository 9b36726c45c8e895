#include "base/sha256.h"

#include <stdint.h>

enum { BLOCK_BYTES = 64, LENGTH_BYTES = 8, ROUNDS = 64, STATE_WORDS = 8 };

/* The fractions of the cube roots of the first primes, and of their square roots. */
static const uint32_t round_constants[ROUNDS] = {
    0x428A2F98, 0x71374491, 0xB5C0FBCF, 0xE9B5DBA5, 0x3956C25B, 0x59F111F1, 0x923F82A4, 0xAB1C5ED5,
    0xD807AA98, 0x12835B01, 0x243185BE, 0x550C7DC3, 0x72BE5D74, 0x80DEB1FE, 0x9BDC06A7, 0xC19BF174,
    0xE49B69C1, 0xEFBE4786, 0x0FC19DC6, 0x240CA1CC, 0x2DE92C6F, 0x4A7484AA, 0x5CB0A9DC, 0x76F988DA,
    0x983E5152, 0xA831C66D, 0xB00327C8, 0xBF597FC7, 0xC6E00BF3, 0xD5A79147, 0x06CA6351, 0x14292967,
    0x27B70A85, 0x2E1B2138, 0x4D2C6DFC, 0x53380D13, 0x650A7354, 0x766A0ABB, 0x81C2C92E, 0x92722C85,
    0xA2BFE8A1, 0xA81A664B, 0xC24B8B70, 0xC76C51A3, 0xD192E819, 0xD6990624, 0xF40E3585, 0x106AA070,
    0x19A4C116, 0x1E376C08, 0x2748774C, 0x34B0BCB5, 0x391C0CB3, 0x4ED8AA4A, 0x5B9CCA4F, 0x682E6FF3,
    0x748F82EE, 0x78A5636F, 0x84C87814, 0x8CC70208, 0x90BEFFFA, 0xA4506CEB, 0xBEF9A3F7, 0xC67178F2,
};
static const uint32_t first_state[STATE_WORDS] = {
    0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A, 0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19,
};

static uint32_t rotated(uint32_t word, int bits) {
  return word >> bits | word << (32 - bits);
}

static void expand(const unsigned char *block, uint32_t words[ROUNDS]) {
  for (size_t i = 0; i < BLOCK_BYTES / 4; i++, block += 4)
    words[i] =
        (uint32_t)block[0] << 24 | (uint32_t)block[1] << 16 | (uint32_t)block[2] << 8 | block[3];
  for (size_t i = BLOCK_BYTES / 4; i < ROUNDS; i++) {
    uint32_t far = words[i - 15];
    uint32_t near = words[i - 2];
    words[i] = words[i - 16] + (rotated(far, 7) ^ rotated(far, 18) ^ far >> 3) + words[i - 7] +
               (rotated(near, 17) ^ rotated(near, 19) ^ near >> 10);
  }
}

static void absorb(uint32_t state[STATE_WORDS], const unsigned char *block) {
  uint32_t words[ROUNDS];
  uint32_t v[STATE_WORDS];
  expand(block, words);
  memcpy(v, state, sizeof v);
  for (size_t i = 0; i < ROUNDS; i++) {
    uint32_t choice = (v[4] & v[5]) ^ (~v[4] & v[6]);
    uint32_t majority = (v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]);
    uint32_t first = v[7] + (rotated(v[4], 6) ^ rotated(v[4], 11) ^ rotated(v[4], 25)) + choice +
                     round_constants[i] + words[i];
    uint32_t second = (rotated(v[0], 2) ^ rotated(v[0], 13) ^ rotated(v[0], 22)) + majority;
    memmove(v + 1, v, sizeof v - sizeof *v);
    v[4] += first;
    v[0] = first + second;
  }
  for (size_t i = 0; i < STATE_WORDS; i++)
    state[i] += v[i];
}

void sha256(Str message, unsigned char digest[SHA256_BYTES]) {
  uint32_t state[STATE_WORDS];
  memcpy(state, first_state, sizeof state);
  uint64_t bits = (uint64_t)message.size * 8;
  for (; message.size >= BLOCK_BYTES; message = str_after(message, BLOCK_BYTES))
    absorb(state, (const unsigned char *)message.data);

  unsigned char tail[2 * BLOCK_BYTES] = {0};
  size_t tail_size = message.size + LENGTH_BYTES < BLOCK_BYTES ? BLOCK_BYTES : sizeof tail;
  if (message.size)
    memcpy(tail, message.data, message.size);
  tail[message.size] = 0x80;
  for (size_t i = 0; i < LENGTH_BYTES; i++)
    tail[tail_size - 1 - i] = (unsigned char)(bits >> (8 * i));
  for (size_t at = 0; at < tail_size; at += BLOCK_BYTES)
    absorb(state, tail + at);

  for (size_t i = 0; i < SHA256_BYTES; i++)
    digest[i] = (unsigned char)(state[i / 4] >> (24 - 8 * (i % 4)));
}
