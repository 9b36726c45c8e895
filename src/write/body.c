#include "write/body.h"

#include "wire/http_credentials.h"

static Buf *message_of(Body *body) {
  return body->is_stream ? &body->events.values[SSE_DATA] : &body->whole;
}

void body_begin(Body *body) {
  body->is_open = true;
  body->is_stream = body->side == SIDE_BACKEND && str_is(buf_str(&body->type), "text/event-stream");
  body->decode_status = DECODE_FINISHED;
  if (str_is(buf_str(&body->encoding), "identity"))
    body->encoding.size = 0;
  if (body->encoding.size)
    body->decoding = body->output->decoder->open(buf_str(&body->encoding));
}

void body_free(Body *body) {
  if (body->decoding)
    body->output->decoder->close(body->decoding);
  body->decoding = NULL;
  body->is_open = false;
  buf_free(&body->type);
  buf_free(&body->encoding);
  buf_free(&body->whole);
  sse_free(&body->events);
}

/* Writes the members that each of a body's records starts with. */
static Buf *start_record(const Body *body) {
  Buf *out = &body->output->compressor->text;
  encode_exchange_start(out, body->output->time, body->exchange);
  buf_add(out, body->side == SIDE_CLIENT ? STR("\"direction\":\"client\",")
                                         : STR("\"direction\":\"backend\","));
  return out;
}

/* Stores no more of the body. */
static void omit(Body *body, const char *cause) {
  buf_printf(start_record(body), "\"event\":\"omitted\",\"cause\":\"%s\"}\n", cause);
  body->is_open = false;
}

static void write_part(Body *body, Str part) {
  Buf *out = start_record(body);
  buf_add(out, STR("\"more\":true,"));
  encode_bytes(out, &(RecordPrefix){0}, part);
  compressor_commit(body->output->compressor);
  body->written_size += part.size;
}

/* Writes full-sized parts while more than `kept` bytes would be left, and returns the rest. */
static Str write_parts(Body *body, Str bytes, size_t kept) {
  while (bytes.size > ENCODE_PAYLOAD_BYTES + kept) {
    size_t size = encode_cut_before(bytes, ENCODE_PAYLOAD_BYTES);
    write_part(body, (Str){bytes.data, size});
    bytes = str_after(bytes, size);
  }
  return bytes;
}

static void mask(Body *body, Buf *message) {
  if (!body->written_size)
    credentials_hide_parameters(message);
  body->has_hidden |= credentials_hide(body->known, message);
  if (body->output->redactor && message->size)
    redact_message(body->output->redactor, body->side, &(MessageSizes){.size = message->size},
                   message->data);
}

static void write_message(Body *body) {
  Buf *message = message_of(body);
  mask(body, message);
  Str rest = write_parts(body, buf_str(message), 0);
  Buf *out = start_record(body);
  if (body->is_stream) {
    buf_add(out, STR("\"sse\":"));
    sse_add_fields(out, &body->events);
    buf_add_char(out, ',');
  }
  if (body->has_hidden)
    buf_add(out, STR("\"placeholder\":\"" HTTP_HIDDEN "\","));
  if (rest.size && !body->written_size && encode_fits_frame(&body->output->doc, rest))
    encode_frame(out, &(RecordPrefix){0}, FRAMING_LINES, rest);
  else
    encode_bytes(out, &(RecordPrefix){0}, rest.size ? rest : STR(""));
  compressor_commit(body->output->compressor);
  body->written_size = 0;
  body->has_hidden = false;
  /* Many streams may be open, and one large event must not cost each of them for good. */
  if (message->capacity > ENCODE_PAYLOAD_BYTES / 4)
    buf_free(message);
}

/* Decides, once, on all of a small body or on the start of a large one. Returns whether it goes
 * on to be stored. */
static bool screen(Body *body) {
  if (!body->is_stream && !body->written_size && !body->has_credentials) {
    Str start = buf_str(&body->whole);
    /* No OAuth message is this large, and a part of some other message would look broken. */
    if (start.size > ENCODE_PAYLOAD_BYTES)
      start.size = 1;
    body->has_credentials = credentials_may_be_in(start, buf_str(&body->type), body->status,
                                                  body->output->terms, &body->output->doc);
  }
  if (body->has_credentials)
    omit(body, "credentials");
  return body->is_open;
}

/* Keeps an unfinished message from growing without bound. */
static void limit_message(Body *body) {
  Buf *message = message_of(body);
  /* What is kept back is enough to find a credential whose end is still to come. */
  size_t kept = body->known->longest;
  if (body->written_size + message->size > LIMIT_FRAME_BYTES) {
    omit(body, "size");
  } else if (message->size > ENCODE_PAYLOAD_BYTES + kept && !body->output->redactor &&
             screen(body)) {
    body->has_hidden |= credentials_hide(body->known, message);
    buf_drop(message, message->size - write_parts(body, buf_str(message), kept).size);
  }
}

static void add_decoded(Body *body, Str bytes) {
  if (body->is_stream) {
    while (sse_take(&body->events, &bytes))
      write_message(body);
  } else {
    buf_add(&body->whole, bytes);
  }
  limit_message(body);
}

static void add_encoded(Body *body, Str bytes) {
  BodyOutput *output = body->output;
  do {
    output->decoded.size = 0;
    body->decode_status = body->decoding
                              ? output->decoder->decode(body->decoding, &bytes, &output->decoded)
                              : DECODE_FAILED;
    add_decoded(body, buf_str(&output->decoded));
  } while (body->is_open && body->decode_status == DECODE_MORE);
  if (body->is_open && body->decode_status == DECODE_FAILED)
    omit(body, "encoding");
}

void body_add(Body *body, Str bytes) {
  if (!body->is_open || !bytes.size)
    return;
  body->has_bytes = true;
  if (body->has_credentials)
    omit(body, "credentials");
  else if (body->encoding.size)
    add_encoded(body, bytes);
  else
    add_decoded(body, bytes);
  if (!body->is_open)
    body_free(body);
}

void body_end(Body *body, bool is_complete) {
  if (!body->is_open)
    return;
  if (body->is_stream) {
    /* A client drops an unfinished event too. */
    if (body->written_size)
      omit(body, "cut");
  } else if (!is_complete && body->has_bytes) {
    omit(body, "cut");
  } else if (body->decode_status != DECODE_FINISHED) {
    omit(body, "encoding");
  } else if ((body->whole.size || body->written_size) && screen(body)) {
    write_message(body);
  }
  body_free(body);
}
