#include "wire/framer.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "base/mem.h"

#define LENGTH_NAME "Content-Length:"
#define PLAIN_LENGTH_LINE LENGTH_NAME " %" PRIu64 "\r\n"

enum {
  PREFIX_SIZE = 4,
  MOST_DIGITS = 18,         /* so that a length fits in 64 bits */
  MOST_HEADER_BYTES = 8192, /* beyond this, the lines are taken to be no header after all */
};

static void advance(Framer *framer, Str *bytes, size_t count) {
  framer->message.size += count;
  *bytes = str_after(*bytes, count);
}

static Str tail_of_line(const Framer *framer) {
  size_t size = MIN_OF(framer->line_size, sizeof framer->tail);
  return (Str){framer->tail + sizeof framer->tail - size, size};
}

/* Takes bytes up to and including a LF, and says whether there was one. */
static bool take_line(Framer *framer, Str *bytes) {
  const char *newline = memchr(bytes->data, '\n', bytes->size);
  size_t size = newline ? (size_t)(newline - bytes->data) + 1 : bytes->size;
  if (framer->line_size < sizeof framer->head)
    memcpy(framer->head + framer->line_size, bytes->data,
           MIN_OF(size, sizeof framer->head - framer->line_size));
  size_t fresh = MIN_OF(size, sizeof framer->tail);
  size_t kept = sizeof framer->tail - fresh;
  memmove(framer->tail, framer->tail + fresh, kept);
  memcpy(framer->tail + kept, bytes->data + size - fresh, fresh);
  framer->line_size += size;
  advance(framer, bytes, size);
  return newline;
}

static const char *back_over_space(const char *start, const char *at) {
  while (at > start && char_is_space(at[-1]))
    at--;
  return at;
}

/* The size of the Content-Length field that ends `line`, or 0 when there is none. */
static size_t length_field_size(Str line, uint64_t *length) {
  const char *end = line.data + line.size;
  const char *digits_end = back_over_space(line.data, end);
  const char *digits = digits_end;
  while (digits > line.data && char_is_digit(digits[-1]))
    digits--;
  const char *name_end = back_over_space(line.data, digits);
  size_t name_size = strlen(LENGTH_NAME);
  if (digits == digits_end || digits_end - digits > MOST_DIGITS ||
      (size_t)(name_end - line.data) < name_size ||
      strncasecmp(name_end - name_size, LENGTH_NAME, name_size) != 0)
    return 0;
  for (*length = 0; digits < digits_end; digits++)
    *length = *length * 10 + (uint64_t)(*digits - '0');
  return (size_t)(end - name_end) + name_size;
}

static bool start_body(Framer *framer) {
  framer->message.header_size = framer->message.size;
  framer->phase = FRAMER_BODY;
  return framer->message.body_size == 0;
}

static bool end_as_line(Framer *framer) {
  uint64_t size = framer->message.size;
  framer->message =
      (MessageSizes){FRAMING_LINES, .size = size, .body_size = size - 1, .is_plain = true};
  return true;
}

static bool end_header_line(Framer *framer) {
  MessageSizes *message = &framer->message;
  Str line = tail_of_line(framer);
  bool is_first = framer->line_size == message->size;
  bool is_in_tail = framer->line_size == line.size;
  framer->line_size = 0;
  if (str_is(line, "\r\n") || str_is(line, "\n")) {
    message->is_plain &= line.size == 2;
    return start_body(framer);
  }
  uint64_t length;
  message->is_plain = false;
  if (is_in_tail && length_field_size(line, &length) == line.size) {
    char plain[sizeof framer->tail];
    snprintf(plain, sizeof plain, PLAIN_LENGTH_LINE, length);
    message->is_plain = is_first && str_is(line, plain);
    message->has_length = true;
    message->body_size = length;
  }
  return message->size > MOST_HEADER_BYTES && end_as_line(framer);
}

/* A line that ends in a Content-Length field is how the stream is found again after stray bytes
 * or a wrong length. No line of JSON ends like that. */
static bool end_first_line(Framer *framer) {
  MessageSizes *message = &framer->message;
  if (framer->setting == FRAMING_LINES)
    return end_as_line(framer);
  Str line = tail_of_line(framer);
  size_t field_size =
      str_ends_with(line, STR("\r\n")) ? length_field_size(line, &message->body_size) : 0;
  bool is_header = framer->line_size > sizeof framer->head &&
                   strncasecmp(framer->head, LENGTH_NAME, sizeof framer->head) == 0;
  if (!is_header && field_size == 0)
    return end_as_line(framer);
  message->framing = FRAMING_CONTENT_LENGTH;
  framer->phase = FRAMER_HEADER;
  if (is_header)
    return end_header_line(framer);
  message->stray_size = message->size - field_size;
  message->has_length = true;
  framer->line_size = 0;
  return false;
}

static bool take_header(Framer *framer, Str *bytes) {
  MessageSizes *message = &framer->message;
  bool meets_json = framer->line_size == 0 && (bytes->data[0] == '{' || bytes->data[0] == '[');
  if (!meets_json)
    return take_line(framer, bytes) && end_header_line(framer);
  /* Either the empty line is missing, or those were log lines that resembled a header. */
  message->is_plain = false;
  return message->has_length && message->stray_size == 0 ? start_body(framer) : end_as_line(framer);
}

static bool take_prefix(Framer *framer, Str *bytes) {
  MessageSizes *message = &framer->message;
  message->body_size = message->body_size << 8 | (unsigned char)bytes->data[0];
  advance(framer, bytes, 1);
  return message->size == PREFIX_SIZE && start_body(framer);
}

static bool take_body(Framer *framer, Str *bytes) {
  const MessageSizes *message = &framer->message;
  uint64_t missing = message->header_size + message->body_size - message->size;
  advance(framer, bytes, MIN_OF(missing, bytes->size));
  return message->size == message->header_size + message->body_size;
}

static void start_message(Framer *framer, char first) {
  bool is_prefixed =
      framer->setting == FRAMING_U32BE || (framer->setting == FRAMING_AUTO && first == '\0');
  framer->message = is_prefixed
                        ? (MessageSizes){FRAMING_U32BE, .has_length = true, .is_plain = true}
                        : (MessageSizes){0};
  framer->phase = is_prefixed ? FRAMER_PREFIX : FRAMER_LINE;
  framer->line_size = 0;
}

bool framer_take(Framer *framer, Str *bytes) {
  bool is_whole = false;
  while (bytes->size && !is_whole) {
    switch (framer->phase) {
    case FRAMER_START:
      start_message(framer, bytes->data[0]);
      break;
    case FRAMER_LINE:
      is_whole = take_line(framer, bytes) && end_first_line(framer);
      break;
    case FRAMER_HEADER:
      is_whole = take_header(framer, bytes);
      break;
    case FRAMER_PREFIX:
      is_whole = take_prefix(framer, bytes);
      break;
    case FRAMER_BODY:
      is_whole = take_body(framer, bytes);
      break;
    }
  }
  if (is_whole)
    framer->phase = FRAMER_START;
  return is_whole;
}

void framer_add_message(Buf *out, Framing framing, Str body) {
  if (framing == FRAMING_CONTENT_LENGTH)
    buf_printf(out, PLAIN_LENGTH_LINE "\r\n", (uint64_t)body.size);
  for (int shift = 24; framing == FRAMING_U32BE && shift >= 0; shift -= 8)
    buf_add_char(out, (char)(body.size >> shift));
  buf_add(out, body);
  if (framing == FRAMING_AUTO || framing == FRAMING_LINES)
    buf_add_char(out, '\n');
}
