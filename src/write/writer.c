#include "write/writer.h"

#include <stdlib.h>

#include "base/mem.h"
#include "base/utf8.h"
#include "secrets/secrets.h"
#include "write/compressor.h"
#include "write/encode.h"

/* A message that outgrows this cannot become a frame, so there is no point in holding it. */
#define HELD_BYTES (ENCODE_PAYLOAD_BYTES + 64)

/* More than the armour of any private key takes. */
#define KEY_BYTES ((size_t)32 << 10)

/* One direction. What is not written yet is `loose` followed by `held`. */
typedef struct {
  Side side;
  Framer framer;
  Buf loose; /* whole messages that are no frames: those of one read share a record */
  Buf held;  /* of the unfinished message */
  int64_t held_since, last_read;
  bool is_in_key; /* `loose` waits for the rest of a private key */
} Lane;

struct Writer {
  Compressor compressor;
  Lane lanes[3];
  JsonDoc doc;
  bool redact;
  Redactor redactor;
  int64_t time; /* of the latest record */
  Stamp stamp;
};

static Lane *lane_of(Writer *writer, Side side) {
  return &writer->lanes[side - SIDE_CLIENT];
}

Writer *writer_new(int fd, const WriterOptions *options, struct timespec started) {
  Writer *writer = MEM_NEW(Writer);
  for (Side side = SIDE_CLIENT; side <= SIDE_STDERR; side++)
    *lane_of(writer, side) =
        (Lane){side, {.setting = side == SIDE_STDERR ? FRAMING_LINES : options->framing}};
  compressor_init(&writer->compressor, fd);
  encode_header(&writer->compressor.text, options, started);
  writer->redact = options->redact;
  if (writer->redact)
    redactor_init(&writer->redactor, options->path_masker);
  return writer;
}

void writer_free(Writer *writer) {
  if (!writer)
    return;
  for (size_t i = 0; i < COUNT_OF(writer->lanes); i++) {
    buf_free(&writer->lanes[i].loose);
    buf_free(&writer->lanes[i].held);
  }
  redactor_free(&writer->redactor);
  json_doc_free(&writer->doc);
  compressor_free(&writer->compressor);
  free(writer);
}

const char *writer_problem(const Writer *writer) {
  return writer->compressor.problem;
}

/* Bytes that had to wait take the time of the record before them, so `t` never runs backwards. */
static void stamp_lane(Writer *writer, const Lane *lane) {
  writer->time = MAX_OF(writer->time, lane->last_read);
  writer->stamp = encode_stamp(writer->time, lane->side);
}

/* Where to cut `bytes` at or just before `size`, so as not to split a character. */
static size_t cut_before(Str bytes, size_t size) {
  for (size_t back = 0; back < UTF8_MAX_BYTES; back++)
    if (!utf8_is_continuation(bytes.data[size - back]))
      return size - back;
  return size;
}

static void write_bytes(Writer *writer, Str bytes) {
  while (bytes.size) {
    size_t size =
        bytes.size > ENCODE_PAYLOAD_BYTES ? cut_before(bytes, ENCODE_PAYLOAD_BYTES) : bytes.size;
    encode_bytes(&writer->compressor.text, &writer->stamp, (Str){bytes.data, size});
    compressor_commit(&writer->compressor);
    bytes = str_after(bytes, size);
  }
}

static void write_loose(Writer *writer, Lane *lane) {
  if (lane->is_in_key)
    secrets_mask_all(lane->loose.data, lane->loose.size);
  lane->is_in_key = false;
  write_bytes(writer, buf_str(&lane->loose));
  lane->loose.size = 0;
}

static void add_loose(Writer *writer, Lane *lane, Str bytes) {
  if (bytes.size > KEY_BYTES) {
    write_loose(writer, lane);
    write_bytes(writer, bytes);
    return;
  }
  if (writer->redact && redact_line_opens_key(bytes)) {
    write_loose(writer, lane);
    lane->is_in_key = true;
  }
  buf_add(&lane->loose, bytes);
  if (lane->is_in_key && (redact_line_closes_key(bytes) || lane->loose.size > KEY_BYTES))
    write_loose(writer, lane);
}

/* `bytes` end the message. They are less than all of it when its start is in the trace already. */
static void add_message(Writer *writer, Lane *lane, Str bytes) {
  const MessageSizes *message = &lane->framer.message;
  if (lane->side != SIDE_STDERR && message->is_plain && bytes.size == message->size) {
    Str body = {bytes.data + message->header_size, message->body_size};
    if (encode_fits_frame(&writer->doc, body)) {
      write_loose(writer, lane);
      encode_frame(&writer->compressor.text, &writer->stamp, message->framing, body);
      compressor_commit(&writer->compressor);
      return;
    }
  }
  add_loose(writer, lane, bytes);
}

static Str masked_held(Writer *writer, Lane *lane) {
  if (writer->redact && lane->held.size)
    redact_message(&writer->redactor, lane->side, &lane->framer.message, lane->held.data);
  return buf_str(&lane->held);
}

static void forget_held(Lane *lane) {
  lane->held.size = 0;
  if (lane->held.capacity > 2 * HELD_BYTES)
    buf_free(&lane->held);
}

/* Most messages lie within one read, and are written from there without a copy. */
static void end_message(Writer *writer, Lane *lane, Str last_bytes) {
  if (!lane->held.size && !writer->redact) {
    add_message(writer, lane, last_bytes);
    return;
  }
  buf_add(&lane->held, last_bytes);
  add_message(writer, lane, masked_held(writer, lane));
  forget_held(lane);
}

static void hold(Writer *writer, Lane *lane, Str bytes) {
  if (!lane->held.size)
    lane->held_since = lane->last_read;
  buf_add(&lane->held, bytes);
  if (writer->redact) {
    /* Any cut could fall inside a secret. */
    if (lane->held.size > LIMIT_FRAME_BYTES + HELD_BYTES && !writer_problem(writer)) {
      compressor_flush(&writer->compressor);
      writer->compressor.problem = "a message of over 256 MiB cannot be redacted";
    }
  } else if (lane->held.size > HELD_BYTES) {
    size_t size = cut_before(buf_str(&lane->held), lane->held.size - 1);
    write_bytes(writer, (Str){lane->held.data, size});
    buf_drop(&lane->held, size);
    lane->held_since = lane->last_read;
  }
}

void writer_add_bytes(Writer *writer, int64_t time, Side side, Str bytes) {
  Lane *lane = lane_of(writer, side);
  lane->last_read = time;
  stamp_lane(writer, lane);
  for (Str rest = bytes; framer_take(&lane->framer, &rest); bytes = rest)
    end_message(writer, lane, (Str){bytes.data, bytes.size - rest.size});
  if (!lane->is_in_key)
    write_loose(writer, lane);
  hold(writer, lane, bytes);
}

static void write_unfinished(Writer *writer, Lane *lane) {
  if (!lane->held.size && !lane->loose.size)
    return;
  stamp_lane(writer, lane);
  add_loose(writer, lane, masked_held(writer, lane));
  write_loose(writer, lane);
  forget_held(lane);
}

void writer_add_event(Writer *writer, int64_t time, TapEvent event) {
  bool is_ending = tap_event_is_ending(event);
  bool ends_side = event.kind == TAP_EOF || event.kind == TAP_BROKEN;
  for (Side side = SIDE_CLIENT; side <= SIDE_STDERR; side++)
    if (is_ending || (ends_side && side == event.side))
      write_unfinished(writer, lane_of(writer, side));
  writer->time = time;
  if (is_ending)
    compressor_flush(&writer->compressor);
  encode_event(&writer->compressor.text, time, event);
  if (is_ending)
    compressor_finish(&writer->compressor);
  else
    compressor_commit(&writer->compressor);
}

/* Of the overdue half messages, the one whose last byte came first. NULL when there is none. */
static Lane *next_overdue(Writer *writer, int64_t overdue) {
  Lane *next = NULL;
  for (Lane *lane = writer->lanes; lane < writer->lanes + COUNT_OF(writer->lanes); lane++)
    if (lane->held.size && lane->held_since <= overdue &&
        (!next || lane->last_read < next->last_read))
      next = lane;
  return next;
}

bool writer_flush(Writer *writer, int64_t overdue) {
  bool is_any_left = false;
  if (!writer->redact) {
    for (Lane *lane; (lane = next_overdue(writer, overdue));)
      write_unfinished(writer, lane);
    is_any_left = next_overdue(writer, INT64_MAX);
  }
  compressor_flush(&writer->compressor);
  return is_any_left;
}
