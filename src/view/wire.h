/* Whole messages as they cross the wire, cut from a stream and changed without harm to their
 * framing. */
#pragma once

#include "wire/stream.h"

/* The three parts joined are the message. Noise has only a body. */
typedef struct {
  Framing framing;
  bool is_plain; /* in place of head and tail, it has what framer_add_message gives it */
  Str head, body, tail;
  const JsonNode *frame; /* the body scanned; NULL for noise */
} WireMessage;

/* Appends the message with another body, moving any declared length by the difference. */
void wire_add(Buf *out, const WireMessage *message, Str body);

/* The stream's next message, which lasts until the next call on the stream. False when there is
 * none yet, or `stream->limit` was passed. */
bool wire_next(Stream *stream, FlushReason flush, WireMessage *message);
