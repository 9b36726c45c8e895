/* Turns the body of one HTTP request or response into records.
 *
 *     bytes -> decoder (if encoded) -> event splitter (if a stream) -> credentials.c -> records
 *
 * A *message* is the whole body, or the data of one event. It is held until it is complete, so that
 * it can become a frame. One that outgrows a frame is written in parts as it comes, unless secrets
 * are masked, since any cut could fall inside one. */
#pragma once

#include "wire/sse.h"
#include "write/compressor.h"
#include "write/credentials.h"
#include "write/encode.h"

/* What all the bodies of a trace share. */
typedef struct {
  Compressor *compressor;
  const ContentDecoder *decoder;
  const HttpTerms *terms;
  Redactor *redactor; /* NULL unless secrets are masked */
  int64_t time;       /* for the records that are written now */
  JsonDoc doc;
  Buf decoded;
} BodyOutput;

/* Zero it, fill in the first group when its head has come, and call body_begin. */
typedef struct {
  BodyOutput *output;
  const KnownCredentials *known;
  uint64_t exchange;
  Side side;
  int status;           /* 0 for a request */
  Buf type, encoding;   /* in lower case, and without parameters */
  bool has_credentials; /* if the caller does not know that already, the body may show it */

  bool is_open, is_stream, has_bytes;
  void *decoding;
  DecodeStatus decode_status;
  SseSplitter events;
  Buf whole;           /* the message so far, in a body that is no stream */
  size_t written_size; /* of the parts of this message that are in the trace */
  bool has_hidden;     /* a credential in this message */
} Body;

void body_begin(Body *body);

/* These do nothing to a body that has not begun, has ended, or is being omitted. */
void body_add(Body *body, Str bytes);
void body_end(Body *body, bool is_complete);

void body_free(Body *body);
