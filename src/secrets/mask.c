/* A mask is REDACTED, a run of x, and a digest of the secret. It is written character by character
 * in the secret's own spelling, so that its size is the same both as written and as decoded. */
#include "secrets/secrets.h"

#include "base/mem.h"
#include "base/utf8.h"

#define MARKER "REDACTED"
#define DIGEST_DIGITS "0123456789abcdefghijklmnopqrstuv"
#define HEX_DIGITS "0123456789abcdef"

/* The digest grows with the secret: long enough to keep keys apart, and for a short password too
 * short to confirm a guess. */
enum { CHARACTERS_PER_DIGIT = 4, MAX_DIGITS = 10, DIGIT_BITS = 5 };

typedef enum {
  SPELLED_PLAIN,
  SPELLED_HEX,   /* one UTF-16 unit, as the last four bytes of a \u escape */
  SPELLED_FIXED, /* left alone: no letter has a two-byte escape, so none could take its place */
} Spelling;

typedef struct {
  Spelling spelling;
  uint32_t code;
  size_t size;
} Character;

static bool read_hex_unit(Str text, uint32_t *unit) {
  if (text.size < 4)
    return false;
  const char *digits = HEX_DIGITS;
  *unit = 0;
  for (size_t i = 0; i < 4; i++) {
    const char *digit = strchr(digits, text.data[i] | ' ');
    if (!digit)
      return false;
    *unit = *unit << 4 | (uint32_t)(digit - digits);
  }
  return true;
}

/* JSON within a JSON string has more backslashes to each escape, and must stay valid too. */
static Character read_escape(Str text) {
  size_t size = 1;
  while (size < text.size && text.data[size] == '\\')
    size++;
  uint32_t unit;
  if (size < text.size && text.data[size] == 'u' && read_hex_unit(str_after(text, size + 1), &unit))
    return (Character){SPELLED_HEX, unit, size + 5};
  if (size < text.size && strchr("bfnrt", text.data[size]))
    size++;
  return (Character){SPELLED_FIXED, 0, size};
}

static Character read_character(Str text) {
  Character character = {SPELLED_PLAIN};
  if (text.data[0] == '\\')
    character = read_escape(text);
  else
    character.size = utf8_decode(text, &character.code);
  if (character.size == 0)
    return (Character){SPELLED_FIXED, 0, 1};
  if (character.code <= ' ' || character.code == '/' || character.code == '"')
    character.spelling = SPELLED_FIXED;
  return character;
}

static bool is_ascii_slot(Character character) {
  return character.spelling != SPELLED_FIXED && character.code < 0x80;
}

/* What replaces a character beyond ASCII: a sign that takes as many bytes. */
static uint32_t filler_for(uint32_t code) {
  if (code < 0x800)
    return 0xD7; /* multiplication sign */
  if (code >= 0x10000)
    return 0x1F512; /* lock, whose surrogates follow */
  if (code >= 0xD800 && code < 0xE000)
    return code < 0xDC00 ? 0xD83D : 0xDD12;
  return 0x2588; /* full block */
}

static void write_character(char *at, Character old, uint32_t code) {
  if (old.spelling == SPELLED_PLAIN) {
    utf8_encode(code, at);
    return;
  }
  for (size_t i = 0; i < 4; i++)
    at[old.size - 1 - i] = HEX_DIGITS[code >> (4 * i) & 0xF];
}

typedef struct {
  size_t digest_start; /* counted in the secret's ASCII slots */
  uint64_t digest;
} Mask;

/* Unlike base/hash.h, the digest is the same in every run, so that fixtures diff cleanly. */
static Mask mask_for(Str secret) {
  uint64_t digest = 0;
  size_t slots = 0;
  while (secret.size) {
    Character character = read_character(secret);
    secret = str_after(secret, character.size);
    if (!is_ascii_slot(character))
      continue;
    digest = (digest ^ character.code) * 0x9E3779B97F4A7C15U;
    digest ^= digest >> 32;
    slots++;
  }
  return (Mask){slots - MIN_OF(slots / CHARACTERS_PER_DIGIT, (size_t)MAX_DIGITS), digest};
}

static uint32_t letter_at(Mask mask, size_t slot) {
  if (slot >= mask.digest_start) {
    uint64_t bits = mask.digest >> (DIGIT_BITS * (slot - mask.digest_start));
    return (uint32_t)DIGEST_DIGITS[bits % (1 << DIGIT_BITS)];
  }
  return slot < strlen(MARKER) ? (uint32_t)MARKER[slot] : 'x';
}

bool secret_is_mask(Str text) {
  Mask mask = mask_for(text);
  for (size_t slot = 0; text.size;) {
    Character character = read_character(text);
    text = str_after(text, character.size);
    if (is_ascii_slot(character)) {
      if (slot < mask.digest_start && character.code != letter_at(mask, slot))
        return false;
      slot++;
    } else if (character.spelling != SPELLED_FIXED &&
               character.code != filler_for(character.code)) {
      return false;
    }
  }
  return true;
}

void secret_mask(char *secret, size_t size) {
  Str whole = {secret, size};
  if (secret_is_mask(whole))
    return;
  Mask mask = mask_for(whole);
  for (size_t at = 0, slot = 0; at < size;) {
    Character character = read_character(str_after(whole, at));
    if (is_ascii_slot(character))
      write_character(secret + at, character, letter_at(mask, slot++));
    else if (character.spelling != SPELLED_FIXED)
      write_character(secret + at, character, filler_for(character.code));
    at += character.size;
  }
}

bool secret_line_opens_key(Str line) {
  return str_ends_with(str_trim(line), STR("-----")) && str_find(line, STR("-----BEGIN")) &&
         str_find(line, STR(" PRIVATE KEY"));
}

bool secret_line_closes_key(Str line) {
  return str_find(line, STR("-----END"));
}
