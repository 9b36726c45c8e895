/* Turns one direction's bytes into frames and noise. A fault gives one flaw, and costs as little
 * of what follows as it can. */
#pragma once

#include "wire/extent.h"
#include "wire/framer.h"
#include "json/scan.h"

/* A stream waits for the rest of an unfinished message. These are the reasons to stop waiting. */
typedef enum {
  FLUSH_NONE,
  FLUSH_PEER,   /* the other side speaks, and may be answering what is already broken */
  FLUSH_END,    /* no more will come, and the reason is not known */
  FLUSH_EXITED, /* the sender has exited in good order */
  FLUSH_KILLED, /* the sender was killed, or the recording stopped */
} FlushReason;

typedef enum { STREAM_WAITS, STREAM_GIVES, STREAM_OVER_LIMIT } StreamStatus;

/* One frame, or one run of noise, as a stream cuts it off. The assembler makes an item of it. */
typedef struct {
  size_t size;
  const JsonNode *frame; /* NULL for noise */
  Framing framing;
  Str text;   /* all `size` bytes */
  Str header; /* unless it is the plain one */
  Flaw flaw;
} Piece;

/* What is known of the first pending message. */
typedef struct {
  Framer framer;
  size_t lead; /* header lines ahead of the first that the framer knows for one */
  bool is_whole;
  bool is_extending; /* its JSON goes on beyond the end that the framing gives it */
  bool is_remainder; /* of a line whose start has been classified */
  bool is_invalid;   /* its JSON has closed, and was scanned in vain */
  Extent extent;
  size_t searched; /* for a LF, while extending */
} Pending;

/* A zeroed one is ready. */
typedef struct {
  Buf bytes;
  size_t start; /* of those that are pending */
  Pending pending;
  JsonDoc doc;
  Buf detail;
  const char *limit; /* which one, after STREAM_OVER_LIMIT */

  Framing framing;    /* of the latest frame */
  Extent interrupted; /* of a message that another was spliced into, whose end may still come */
  bool is_after_flaw, is_after_noise, is_after_loss;
  bool has_told_crlf, has_told_blank_line;
} Stream;

void stream_add(Stream *stream, Str bytes);

static inline Str stream_pending(const Stream *stream) {
  return str_after(buf_str(&stream->bytes), stream->start);
}

/* The piece lasts until the next call on the stream. */
StreamStatus stream_next(Stream *stream, FlushReason flush, Piece *piece);

/* Makes `item` that frame or noise. Its side, time, number and location are left as they are. */
void piece_fill_item(const Piece *piece, Item *item);

/* Tells the stream of a frame that did not need to pass through it. */
static inline void stream_note_frame(Stream *stream, Framing framing) {
  stream->framing = framing;
  stream->is_after_flaw = stream->is_after_noise = stream->is_after_loss = false;
}

void stream_free(Stream *stream);
