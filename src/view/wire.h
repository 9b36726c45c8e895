/* Whole messages as they cross the wire, cut from a stream and changed without harm to their
 * framing. */
#pragma once

#include "base/vec.h"
#include "trace/framer.h"
#include "json/scan.h"

/* The three parts joined are the message. Noise has only a body. */
typedef struct {
  Framing framing;
  bool is_plain; /* head and tail are just what framer_add_message would put around the body */
  Str head, body, tail;
  const JsonNode *frame; /* the body scanned; NULL for noise */
} WireMessage;

/* Appends the message with another body, moving any declared length by the difference. */
void wire_add(Buf *out, const WireMessage *message, Str body);

/* Start with a zeroed one. */
typedef struct {
  bool masks_secrets; /* by shape, and ahead of cutting, since a private key spans lines */
  Framer framer;
  Buf bytes;
  VEC(Message) whole;
  size_t next, given; /* how much of `whole` and of `bytes` has been handed out */
  JsonDoc doc;
} Splitter;

/* Call this only once splitter_next has given false. */
void splitter_add(Splitter *splitter, Str bytes);

/* Takes an unfinished message as it is, at the end of the stream. */
void splitter_finish(Splitter *splitter);

/* The next whole message, which lasts until the next call. */
bool splitter_next(Splitter *splitter, WireMessage *message);

void splitter_free(Splitter *splitter);
