#include "secrets/escapes.h"

#include "base/mem.h"
#include "base/utf8.h"

#define HEX_DIGITS "0123456789abcdef"

enum { UNIT_SIZE = 6 /* of \uXXXX */, UNIT_DIGITS = 4, PAIR_SIZE = 2 * UNIT_SIZE };
enum { HIGH_SURROGATE = 0xD800, LOW_SURROGATE = 0xDC00, SURROGATE_MASK = 0xFC00 };
enum { FIRST_PAIRED = 0x10000, SURROGATE_BITS = 10, SURROGATE_PAYLOAD = 0x3FF };

/* A stretch with no escape, and the escape that ends it. Only a text's last segment has none. */
typedef struct {
  size_t plain_size;
  size_t escape_size;
  char character[UTF8_MAX_BYTES]; /* what the escape stands for */
  size_t character_size;
} Segment;

static bool read_unit(Str text, uint32_t *unit) {
  if (text.size < UNIT_SIZE || !str_starts_with(text, STR("\\u")))
    return false;
  const char *digits = HEX_DIGITS;
  *unit = 0;
  for (size_t i = UNIT_SIZE - UNIT_DIGITS; i < UNIT_SIZE; i++) {
    const char *digit = text.data[i] > ' ' ? strchr(digits, text.data[i] | ' ') : NULL;
    if (!digit)
      return false;
    *unit = *unit << 4 | (uint32_t)(digit - digits);
  }
  return true;
}

/* The size of the escape at the backslash that starts `text`, or 0 when there is none. */
static size_t read_escape(Str text, uint32_t *code) {
  static const char letters[] = "\"\\/bfnrt";
  static const char meanings[] = "\"\\/\b\f\n\r\t";
  const char *letter = text.size > 1 ? memchr(letters, text.data[1], sizeof letters - 1) : NULL;
  if (letter) {
    *code = (uint32_t)meanings[letter - letters];
    return 2;
  }
  if (!read_unit(text, code))
    return 0;
  uint32_t half = *code & SURROGATE_MASK;
  uint32_t low;
  if (half == HIGH_SURROGATE && read_unit(str_after(text, UNIT_SIZE), &low) &&
      (low & SURROGATE_MASK) == LOW_SURROGATE) {
    *code =
        FIRST_PAIRED + ((*code & SURROGATE_PAYLOAD) << SURROGATE_BITS | (low & SURROGATE_PAYLOAD));
    return PAIR_SIZE;
  }
  if (half == HIGH_SURROGATE || half == LOW_SURROGATE)
    *code = UTF8_REPLACEMENT;
  return UNIT_SIZE;
}

static Segment read_segment(Str text) {
  Segment segment = {0};
  for (size_t at = 0; at < text.size; at++) {
    const char *backslash = memchr(text.data + at, '\\', text.size - at);
    if (!backslash)
      break;
    at = (size_t)(backslash - text.data);
    uint32_t code;
    segment.escape_size = read_escape(str_after(text, at), &code);
    if (segment.escape_size) {
      segment.plain_size = at;
      segment.character_size = utf8_encode(code, segment.character);
      return segment;
    }
  }
  segment.plain_size = text.size;
  return segment;
}

bool escapes_exist(Str text) {
  return read_segment(text).escape_size > 0;
}

/* Decoding only shrinks text, so `out` may be `text.data`. Returns the new size. */
static size_t decode_level(Str text, char *out) {
  size_t size = 0;
  while (text.size) {
    Segment segment = read_segment(text);
    memmove(out + size, text.data, segment.plain_size);
    memcpy(out + size + segment.plain_size, segment.character, segment.character_size);
    size += segment.plain_size + segment.character_size;
    text = str_after(text, segment.plain_size + segment.escape_size);
  }
  return size;
}

size_t escapes_add_decoded(Buf *out, Str text) {
  size_t size = decode_level(text, buf_reserve(out, text.size));
  out->size += size;
  return size;
}

Str escapes_decode_all(Str text, Buf *memory) {
  if (!escapes_exist(text))
    return text;
  memory->size = 0;
  escapes_add_decoded(memory, text);
  for (int level = 1; level < ESCAPES_MAX_LEVELS && escapes_exist(buf_str(memory)); level++)
    memory->size = decode_level(buf_str(memory), memory->data);
  return buf_str(memory);
}

/* A place in a text, and the same place in one level of its decoding. */
typedef struct {
  Str text;
  Segment segment;
  size_t start, decoded_start; /* of the segment */
} Cursor;

/* Moves forward to an offset in the decoding, and returns that place's offset in the text. */
static size_t advance_to(Cursor *cursor, size_t offset) {
  Segment *segment = &cursor->segment;
  while (segment->escape_size &&
         offset >= cursor->decoded_start + segment->plain_size + segment->character_size) {
    cursor->start += segment->plain_size + segment->escape_size;
    cursor->decoded_start += segment->plain_size + segment->character_size;
    *segment = read_segment(str_after(cursor->text, cursor->start));
  }
  return cursor->start + MIN_OF(offset - cursor->decoded_start, segment->plain_size);
}

static void trace_back(Str text, int levels, Secret *secrets, size_t count) {
  Buf decoded = {0};
  if (levels > 0 && escapes_exist(text)) {
    escapes_add_decoded(&decoded, text);
    trace_back(buf_str(&decoded), levels - 1, secrets, count);
    Cursor cursor = {.text = text, .segment = read_segment(text)};
    for (size_t i = 0; i < count; i++) {
      secrets[i].start = advance_to(&cursor, secrets[i].start);
      secrets[i].end = advance_to(&cursor, secrets[i].end);
    }
  }
  buf_free(&decoded);
}

void escapes_trace_back(Str text, Secret *secrets, size_t count) {
  if (count)
    trace_back(text, ESCAPES_MAX_LEVELS, secrets, count);
}

static void write_unit(char *escape, uint32_t unit) {
  for (size_t i = 0; i < UNIT_DIGITS; i++)
    escape[UNIT_SIZE - 1 - i] = HEX_DIGITS[unit >> (4 * i) & 0xF];
}

static void write_escape(char *escape, Str character) {
  uint32_t code = 0;
  utf8_decode(character, &code);
  if (code < FIRST_PAIRED) {
    write_unit(escape, code);
    return;
  }
  write_unit(escape, HIGH_SURROGATE | (code - FIRST_PAIRED) >> SURROGATE_BITS);
  write_unit(escape + UNIT_SIZE, LOW_SURROGATE | (code & SURROGATE_PAYLOAD));
}

void escapes_write_back(char *text, size_t size, Str decoded) {
  for (size_t at = 0; at < size;) {
    Segment segment = read_segment((Str){text + at, size - at});
    Str character = {decoded.data + segment.plain_size, segment.character_size};
    memcpy(text + at, decoded.data, segment.plain_size);
    if (!str_equal(character, (Str){segment.character, segment.character_size}))
      write_escape(text + at + segment.plain_size, character);
    at += segment.plain_size + segment.escape_size;
    decoded = str_after(decoded, segment.plain_size + segment.character_size);
  }
}

/* An unfinished escape may end in another, of the level above, so this looks again after each. */
size_t escapes_complete_size(Str decoded) {
  size_t size = decoded.size;
  for (size_t at = size; at > 0 && size - at < UNIT_SIZE - 1; at--)
    if (decoded.data[at - 1] == '\\')
      size = at - 1;
  return size;
}
