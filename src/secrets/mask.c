#include "secrets/mask.h"

#include "base/mem.h"
#include "base/utf8.h"

#define MARKER "REDACTED"
#define DIGEST_DIGITS "0123456789abcdefghijklmnopqrstuv"

/* The digest grows with the secret: long enough to keep keys apart, and for a short password too
 * short to confirm a guess. */
enum { CHARACTERS_PER_DIGIT = 4, MAX_DIGITS = 10, DIGIT_BITS = 5 };

typedef enum {
  CHARACTER_ASCII, /* replaced by the mask's next letter */
  CHARACTER_WIDE,  /* replaced by a sign of as many bytes */
  CHARACTER_KEPT,  /* white space, an invalid byte, or one that JSON may spell with two bytes */
} CharacterClass;

typedef struct {
  CharacterClass class;
  uint32_t code;
  size_t size;
} Character;

static Character read_character(Str text) {
  uint32_t code;
  size_t size = utf8_decode(text, &code);
  if (size == 0 || code <= ' ' || code == '/' || code == '"' || code == '\\')
    return (Character){CHARACTER_KEPT, 0, 1};
  return (Character){size == 1 ? CHARACTER_ASCII : CHARACTER_WIDE, code, size};
}

static uint32_t sign_of_size(size_t size) {
  enum { MULTIPLICATION_SIGN = 0xD7, FULL_BLOCK = 0x2588, LOCK = 0x1F512 };
  return size == 2 ? MULTIPLICATION_SIGN : size == 3 ? FULL_BLOCK : LOCK;
}

typedef struct {
  size_t digest_start; /* how many letters come before the digest */
  uint64_t digest;
} Mask;

/* Unlike base/hash.h, the digest is the same in every run, so that fixtures diff cleanly. */
static Mask mask_for(Str secret) {
  uint64_t digest = 0;
  size_t letters = 0;
  while (secret.size) {
    Character character = read_character(secret);
    secret = str_after(secret, character.size);
    if (character.class != CHARACTER_ASCII)
      continue;
    digest = (digest ^ character.code) * 0x9E3779B97F4A7C15U;
    digest ^= digest >> 32;
    letters++;
  }
  return (Mask){letters - MIN_OF(letters / CHARACTERS_PER_DIGIT, (size_t)MAX_DIGITS), digest};
}

static char letter_at(Mask mask, size_t index) {
  if (index >= mask.digest_start) {
    uint64_t bits = mask.digest >> (DIGIT_BITS * (index - mask.digest_start));
    return DIGEST_DIGITS[bits % (1 << DIGIT_BITS)];
  }
  return (char)(index < strlen(MARKER) ? MARKER[index] : 'x');
}

bool mask_matches(Str text) {
  Mask mask = mask_for(text);
  for (size_t index = 0; text.size;) {
    Character character = read_character(text);
    if (character.class == CHARACTER_WIDE && character.code != sign_of_size(character.size))
      return false;
    if (character.class == CHARACTER_ASCII && index < mask.digest_start &&
        text.data[0] != letter_at(mask, index++))
      return false;
    text = str_after(text, character.size);
  }
  return true;
}

void mask_write(char *secret, size_t size) {
  Str whole = {secret, size};
  if (mask_matches(whole))
    return;
  Mask mask = mask_for(whole);
  for (size_t at = 0, index = 0; at < size;) {
    Character character = read_character(str_after(whole, at));
    if (character.class == CHARACTER_ASCII)
      secret[at] = letter_at(mask, index++);
    else if (character.class == CHARACTER_WIDE)
      utf8_encode(sign_of_size(character.size), secret + at);
    at += character.size;
  }
}
