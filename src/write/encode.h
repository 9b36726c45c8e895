/* The lines of a trace. Unless it says otherwise, each function appends one whole line. */
#pragma once

#include "base/limits.h"
#include "write/writer.h"
#include "json/scan.h"

/* The most that a `frame` holds, and a `text` or `base64` stands for. */
#define ENCODE_PAYLOAD_BYTES MIB

/* How a record of one direction at one time begins. Made once for all the messages of a read. */
typedef struct {
  char text[64];
  size_t size;
} RecordPrefix;

RecordPrefix encode_prefix(int64_t time, Side side);

/* Appends how each record of an HTTP exchange begins. An empty RecordPrefix can go on from there.
 */
void encode_exchange_start(Buf *out, int64_t time, uint64_t exchange);

/* Where to cut `bytes` at or just before `size`, so as not to split a character. */
size_t encode_cut_before(Str bytes, size_t size);

void encode_header(Buf *out, const WriterOptions *options, struct timespec started);
void encode_event(Buf *out, int64_t time, TapEvent event);

/* Whether `body` can stand in a record as it is. `doc` is working memory. */
bool encode_fits_frame(JsonDoc *doc, Str body);
void encode_frame(Buf *out, const RecordPrefix *prefix, Framing framing, Str body);

/* As `text`, or as `base64` when they are not UTF-8. */
void encode_bytes(Buf *out, const RecordPrefix *prefix, Str bytes);
