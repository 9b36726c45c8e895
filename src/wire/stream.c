#include "wire/stream.h"

#include <strings.h>

#include "base/limits.h"
#include "base/mem.h"
#include "wire/classify.h"
#include "wire/record.h"

enum { MOST_LEAD_BYTES = 1024, PREFIX_SIZE = 4 };

void stream_add(Stream *stream, Str bytes) {
  if (stream->start >= stream_pending(stream).size) {
    buf_drop(&stream->bytes, stream->start);
    stream->start = 0;
  }
  buf_add(&stream->bytes, bytes);
}

/* A message's header may start with fields of any name, which the framer takes for lines. False
 * when it is too early to tell whether these are such fields, or log lines. */
static bool find_lead(Str bytes, FlushReason flush, size_t *lead) {
  Str name = STR("Content-");
  for (size_t at = 0; at < MOST_LEAD_BYTES;) {
    Str rest = str_after(bytes, at);
    if (rest.size >= name.size && strncasecmp(rest.data, name.data, name.size) == 0) {
      *lead = at;
      return true;
    }
    const char *newline = memchr(rest.data, '\n', MIN_OF(rest.size, MOST_LEAD_BYTES));
    if (!newline)
      return flush != FLUSH_NONE || rest.size >= MOST_LEAD_BYTES || str_starts_with(rest, STR("{"));
    if (!is_header_field(str_between(rest.data, newline + 1)))
      break;
    at = (size_t)(newline + 1 - bytes.data);
  }
  return true;
}

static void restart(Stream *stream, Framing setting, size_t lead) {
  stream->pending = (Pending){.framer.setting = setting, .lead = lead};
}

static void frame_more(Stream *stream) {
  Pending *pending = &stream->pending;
  Str unseen = str_after(stream_pending(stream), pending->lead + pending->framer.message.size);
  if (!pending->is_whole)
    pending->is_whole = framer_take(&pending->framer, &unseen);
}

/* A length of 16 MiB or more does not start with the NUL that tells the framing. */
static bool starts_large_prefix(const Stream *stream, Str bytes) {
  bool is_possible = bytes.data[0] > 0 && (size_t)bytes.data[0] <= LIMIT_FRAME_BYTES >> 24;
  return is_possible && (stream->framing == FRAMING_U32BE ||
                         (stream->framing == FRAMING_AUTO && bytes.data[0] < '\a'));
}

/* A NUL in a log line would otherwise swallow megabytes of good messages. */
static bool is_false_prefix(const Stream *stream, Str bytes) {
  const Pending *pending = &stream->pending;
  bool is_as_before = stream->framing == FRAMING_U32BE && bytes.data[0] == '\0';
  if (pending->framer.message.framing != FRAMING_U32BE || is_as_before || pending->is_whole ||
      bytes.size <= PREFIX_SIZE)
    return false;
  char first = bytes.data[PREFIX_SIZE];
  return stream->framing != FRAMING_AUTO ? first != '{' : first != '{' && first != '[';
}

/* Runs the framer over what it has not seen. False when the message cannot be classified yet. */
static bool frame_pending(Stream *stream, FlushReason flush) {
  Pending *pending = &stream->pending;
  Str bytes = stream_pending(stream);
  if (pending->framer.message.size == 0 && starts_large_prefix(stream, bytes))
    restart(stream, FRAMING_U32BE, 0);
  frame_more(stream);
  if (is_false_prefix(stream, bytes)) {
    restart(stream, FRAMING_LINES, 0);
    frame_more(stream);
  }
  const MessageSizes *message = &pending->framer.message;
  if (message->framing != FRAMING_LINES || pending->lead || pending->is_remainder ||
      message->size > MOST_LEAD_BYTES || !is_header_field((Str){bytes.data, message->size}))
    return true;
  size_t lead = 0;
  if (!find_lead(bytes, flush, &lead))
    return false;
  if (lead) {
    restart(stream, FRAMING_AUTO, lead);
    frame_more(stream);
  }
  return true;
}

static bool is_line(const MessageSizes *message) {
  return message->framing == FRAMING_LINES || message->framing == FRAMING_AUTO;
}

static Piece classify(Stream *stream, FlushReason flush) {
  const Pending *pending = &stream->pending;
  const MessageSizes *message = &pending->framer.message;
  if (is_line(message))
    return classify_line(stream, flush);
  if (message->stray_size == 0)
    return classify_sized(stream, flush);
  if (!pending->is_whole && pending->framer.phase == FRAMER_HEADER && flush < FLUSH_END)
    return (Piece){0};
  return classify_stray(stream,
                        (Str){stream_pending(stream).data, pending->lead + message->stray_size});
}

/* What is left of a line, or of stray bytes, keeps its known end: to look for that again after
 * each of many messages with no newline between them would take quadratic time. */
static void pass(Stream *stream, size_t size) {
  Pending *pending = &stream->pending;
  MessageSizes *message = &pending->framer.message;
  stream->start += size;
  bool is_partly_classified = is_line(message) ? size < message->size : size < message->stray_size;
  if (pending->lead || !is_partly_classified) {
    restart(stream, FRAMING_AUTO, 0);
    return;
  }
  message->size -= size;
  message->stray_size -= message->stray_size ? size : 0;
  pending->is_remainder = true;
}

static void remember(Stream *stream, const Piece *piece) {
  if (piece->frame) {
    stream_note_frame(stream, piece->framing);
    stream->is_after_flaw = piece->flaw.kind || stream->pending.is_remainder;
  } else if (str_trim(piece->text).size) {
    stream->is_after_flaw = stream->is_after_noise = true;
    stream->is_after_loss |= piece->flaw.lost_frame;
  }
}

StreamStatus stream_next(Stream *stream, FlushReason flush, Piece *piece) {
  Str bytes = stream_pending(stream);
  if (bytes.size == 0 || !frame_pending(stream, flush))
    return STREAM_WAITS;
  *piece = classify(stream, flush);
  if (piece->size == 0 && bytes.size > LIMIT_FRAME_BYTES + MIB)
    stream->limit = OVER_FRAME_LIMIT;
  if (stream->limit || piece->size == 0)
    return stream->limit ? STREAM_OVER_LIMIT : STREAM_WAITS;
  const MessageSizes *message = &stream->pending.framer.message;
  piece->framing = is_line(message) ? FRAMING_LINES : message->framing;
  piece->text = (Str){bytes.data, piece->size};
  remember(stream, piece);
  pass(stream, piece->size);
  return STREAM_GIVES;
}

void piece_fill_item(const Piece *piece, Item *item) {
  item->kind = piece->frame ? ITEM_FRAME : ITEM_NOISE;
  item->framing = piece->framing;
  item->value = piece->frame;
  item->size = piece->frame ? piece->frame->size : piece->size;
  item->text = piece->text;
  item->header = piece->frame ? piece->header : (Str){0};
  item->flaw = piece->flaw;
}

void stream_free(Stream *stream) {
  buf_free(&stream->bytes);
  buf_free(&stream->detail);
  json_doc_free(&stream->doc);
}
