#include "write/writer.h"

#include <stdlib.h>

#include "base/mem.h"
#include "secrets/secrets.h"
#include "write/compressor.h"
#include "write/encode.h"
#include "write/exchanges.h"

/* A message that outgrows this cannot become a frame, so there is no point in holding it. */
#define PARTIAL_BYTES (ENCODE_PAYLOAD_BYTES + 64)

/* More than any private key takes in PEM form. */
#define KEY_BYTES ((size_t)32 << 10)

/* One direction. What is not written yet is `raw` followed by `partial`. */
typedef struct {
  Side side;
  Framer framer;
  Buf raw;     /* whole messages that will be `text` or `base64`, one record for each read */
  Buf partial; /* the start of the unfinished message */
  int64_t partial_since, last_read;
  bool is_in_key; /* `raw` waits for the rest of a private key */
} SideState;

struct Writer {
  Compressor compressor;
  SideState sides[3];
  JsonDoc doc;
  bool redact;
  Redactor redactor;
  ExchangeWriter *exchanges; /* NULL unless the trace is of HTTP */
  int64_t time;              /* of the latest record */
  RecordPrefix prefix;
};

static SideState *state_of(Writer *writer, Side side) {
  return &writer->sides[side - SIDE_CLIENT];
}

Writer *writer_new(int fd, const WriterOptions *options, struct timespec started) {
  Writer *writer = MEM_NEW(Writer);
  for (Side side = SIDE_CLIENT; side <= SIDE_STDERR; side++)
    *state_of(writer, side) =
        (SideState){side, {.setting = side == SIDE_STDERR ? FRAMING_LINES : options->framing}};
  compressor_init(&writer->compressor, fd);
  encode_header(&writer->compressor.text, options, started);
  writer->redact = options->redact;
  if (writer->redact)
    redactor_init(&writer->redactor, options->path_masker);
  if (options->http_decoder)
    writer->exchanges =
        exchanges_new(&writer->compressor, options->http_decoder, options->http_terms,
                      writer->redact ? &writer->redactor : NULL);
  return writer;
}

void writer_free(Writer *writer) {
  if (!writer)
    return;
  for (size_t i = 0; i < COUNT_OF(writer->sides); i++) {
    buf_free(&writer->sides[i].raw);
    buf_free(&writer->sides[i].partial);
  }
  exchanges_free(writer->exchanges);
  redactor_free(&writer->redactor);
  json_doc_free(&writer->doc);
  compressor_free(&writer->compressor);
  free(writer);
}

const char *writer_problem(const Writer *writer) {
  return writer->compressor.problem;
}

/* Bytes that had to wait take the time of the record before them, so `t` never runs backwards. */
static void set_prefix(Writer *writer, const SideState *state) {
  writer->time = MAX_OF(writer->time, state->last_read);
  writer->prefix = encode_prefix(writer->time, state->side);
}

static void write_bytes(Writer *writer, Str bytes) {
  while (bytes.size) {
    size_t size = bytes.size > ENCODE_PAYLOAD_BYTES ? encode_cut_before(bytes, ENCODE_PAYLOAD_BYTES)
                                                    : bytes.size;
    encode_bytes(&writer->compressor.text, &writer->prefix, (Str){bytes.data, size});
    compressor_commit(&writer->compressor);
    bytes = str_after(bytes, size);
  }
}

static void write_raw(Writer *writer, SideState *state) {
  if (state->is_in_key)
    secrets_mask_all(state->raw.data, state->raw.size);
  state->is_in_key = false;
  write_bytes(writer, buf_str(&state->raw));
  state->raw.size = 0;
}

static void add_raw(Writer *writer, SideState *state, Str bytes) {
  if (bytes.size > KEY_BYTES) {
    write_raw(writer, state);
    write_bytes(writer, bytes);
    return;
  }
  if (writer->redact && secret_line_opens_key(bytes)) {
    write_raw(writer, state);
    state->is_in_key = true;
  }
  buf_add(&state->raw, bytes);
  if (state->is_in_key && (secret_line_closes_key(bytes) || state->raw.size > KEY_BYTES))
    write_raw(writer, state);
}

/* `bytes` end the message. They are less than all of it when its start is in the trace already. */
static void add_message(Writer *writer, SideState *state, Str bytes) {
  const MessageSizes *message = &state->framer.message;
  if (state->side != SIDE_STDERR && message->is_plain && bytes.size == message->size) {
    Str body = {bytes.data + message->header_size, message->body_size};
    if (encode_fits_frame(&writer->doc, body)) {
      write_raw(writer, state);
      encode_frame(&writer->compressor.text, &writer->prefix, message->framing, body);
      compressor_commit(&writer->compressor);
      return;
    }
  }
  add_raw(writer, state, bytes);
}

static Str masked_partial(Writer *writer, SideState *state) {
  if (writer->redact && state->partial.size)
    redact_message(&writer->redactor, state->side, &state->framer.message, state->partial.data);
  return buf_str(&state->partial);
}

static void clear_partial(SideState *state) {
  state->partial.size = 0;
  if (state->partial.capacity > 2 * PARTIAL_BYTES)
    buf_free(&state->partial);
}

/* Most messages lie within one read, and are written from there without a copy. */
static void end_message(Writer *writer, SideState *state, Str last_bytes) {
  if (!state->partial.size && !writer->redact) {
    add_message(writer, state, last_bytes);
    return;
  }
  buf_add(&state->partial, last_bytes);
  add_message(writer, state, masked_partial(writer, state));
  clear_partial(state);
}

static void add_partial(Writer *writer, SideState *state, Str bytes) {
  if (!state->partial.size)
    state->partial_since = state->last_read;
  buf_add(&state->partial, bytes);
  if (writer->redact) {
    /* Any cut could fall inside a secret. */
    if (state->partial.size > LIMIT_FRAME_BYTES + PARTIAL_BYTES && !writer_problem(writer)) {
      compressor_flush(&writer->compressor);
      writer->compressor.problem = "a message of over 256 MiB cannot be redacted";
    }
  } else if (state->partial.size > PARTIAL_BYTES) {
    size_t size = encode_cut_before(buf_str(&state->partial), state->partial.size - 1);
    write_bytes(writer, (Str){state->partial.data, size});
    buf_drop(&state->partial, size);
    state->partial_since = state->last_read;
  }
}

void writer_add_bytes(Writer *writer, int64_t time, Side side, Str bytes) {
  SideState *state = state_of(writer, side);
  state->last_read = time;
  set_prefix(writer, state);
  for (Str rest = bytes; framer_take(&state->framer, &rest); bytes = rest)
    end_message(writer, state, (Str){bytes.data, bytes.size - rest.size});
  if (!state->is_in_key)
    write_raw(writer, state);
  add_partial(writer, state, bytes);
}

void writer_add_http(Writer *writer, int64_t time, HttpPart part, Str bytes) {
  exchanges_add(writer->exchanges, time, part, bytes);
}

static void write_unfinished(Writer *writer, SideState *state) {
  if (!state->partial.size && !state->raw.size)
    return;
  set_prefix(writer, state);
  add_raw(writer, state, masked_partial(writer, state));
  write_raw(writer, state);
  clear_partial(state);
}

void writer_add_event(Writer *writer, int64_t time, TapEvent event) {
  bool is_ending = tap_event_is_ending(event);
  bool ends_side = event.kind == TAP_EOF || event.kind == TAP_BROKEN;
  for (Side side = SIDE_CLIENT; side <= SIDE_STDERR; side++)
    if (is_ending || (ends_side && side == event.side))
      write_unfinished(writer, state_of(writer, side));
  writer->time = time;
  if (is_ending && writer->exchanges)
    exchanges_cut_all(writer->exchanges, time);
  if (is_ending)
    compressor_flush(&writer->compressor);
  encode_event(&writer->compressor.text, time, event);
  if (is_ending)
    compressor_finish(&writer->compressor);
  else
    compressor_commit(&writer->compressor);
}

/* Of the overdue half messages, the one whose last byte came first. NULL when there is none. */
static SideState *next_overdue(Writer *writer, int64_t overdue) {
  SideState *next = NULL;
  for (SideState *state = writer->sides; state < writer->sides + COUNT_OF(writer->sides); state++)
    if (state->partial.size && state->partial_since <= overdue &&
        (!next || state->last_read < next->last_read))
      next = state;
  return next;
}

bool writer_flush(Writer *writer, int64_t overdue) {
  bool is_any_left = false;
  if (!writer->redact) {
    for (SideState *state; (state = next_overdue(writer, overdue));)
      write_unfinished(writer, state);
    is_any_left = next_overdue(writer, INT64_MAX);
  }
  compressor_flush(&writer->compressor);
  return is_any_left;
}
