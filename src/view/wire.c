#include "view/wire.h"

#include <inttypes.h>
#include <strings.h>

enum { PREFIX_SIZE = 4, MAX_LENGTH_DIGITS = 15 };

/* Empty when the header declares no length. */
static Str length_digits(Str head) {
  Str name = STR("content-length:");
  while (head.size >= name.size && strncasecmp(head.data, name.data, name.size) != 0)
    head = str_after(head, 1);
  if (head.size < name.size)
    return (Str){0};
  Str value = str_trim(str_after(head, name.size));
  size_t size = 0;
  while (size < value.size && char_is_digit(value.data[size]))
    size++;
  return (Str){value.data, size <= MAX_LENGTH_DIGITS ? size : 0};
}

static void add_header(Buf *out, Str head, int64_t growth) {
  Str digits = length_digits(head);
  if (digits.size == 0) {
    buf_add(out, head);
    return;
  }
  int64_t length = 0;
  for (size_t i = 0; i < digits.size; i++)
    length = length * 10 + (digits.data[i] - '0');
  buf_add(out, str_between(head.data, digits.data));
  buf_printf(out, "%" PRId64, length + growth);
  buf_add(out, str_between(digits.data + digits.size, head.data + head.size));
}

static void add_prefix(Buf *out, Str head, int64_t growth) {
  uint32_t length = 0;
  for (size_t i = 0; i < PREFIX_SIZE; i++)
    length = length << 8 | (unsigned char)head.data[i];
  length += (uint32_t)growth;
  for (int shift = 24; shift >= 0; shift -= 8)
    buf_add_char(out, (char)(length >> shift));
  buf_add(out, str_after(head, PREFIX_SIZE));
}

void wire_add(Buf *out, const WireMessage *message, Str body) {
  if (message->is_plain) {
    framer_add_message(out, message->framing, body);
    return;
  }
  int64_t growth = (int64_t)body.size - (int64_t)message->body.size;
  if (growth && message->framing == FRAMING_CONTENT_LENGTH)
    add_header(out, message->head, growth);
  else if (growth && message->framing == FRAMING_U32BE && message->head.size >= PREFIX_SIZE)
    add_prefix(out, message->head, growth);
  else
    buf_add(out, message->head);
  buf_add(out, body);
  buf_add(out, message->tail);
}

bool wire_next(Stream *stream, FlushReason flush, WireMessage *message) {
  Piece piece;
  if (stream_next(stream, flush, &piece) != STREAM_GIVES)
    return false;
  *message = (WireMessage){.framing = piece.framing, .body = piece.text, .frame = piece.frame};
  if (piece.frame) {
    message->body = json_text(piece.frame);
    message->head = str_between(piece.text.data, message->body.data);
    message->tail = str_after(piece.text, message->head.size + message->body.size);
  }
  return true;
}
