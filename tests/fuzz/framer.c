/* The framer and the stream account for every byte, in whatever reads the bytes come. */
#include "base/mem.h"
#include "fuzz.h"
#include "wire/stream.h"

static Str take_read(Str *input, size_t step) {
  Str read = {input->data, MIN_OF(step, input->size)};
  *input = str_after(*input, read.size);
  return read;
}

static void check_plain(const MessageSizes *message, const char *start) {
  Buf framed = {0};
  framer_add_message(&framed, message->framing,
                     (Str){start + message->header_size, message->body_size});
  REQUIRE(str_equal(buf_str(&framed), (Str){start, message->size}));
  buf_free(&framed);
}

static Buf message_sizes(Framing setting, Str input, size_t step) {
  Framer framer = {setting};
  Buf sizes = {0};
  while (input.size) {
    for (Str read = take_read(&input, step); framer_take(&framer, &read);) {
      buf_add(&sizes, (Str){(const char *)&framer.message.size, sizeof framer.message.size});
      if (framer.message.is_plain)
        check_plain(&framer.message, read.data - framer.message.size);
    }
  }
  return sizes;
}

static void take_pieces(Stream *stream, FlushReason flush, Str *expected) {
  for (Piece piece; stream_next(stream, flush, &piece) == STREAM_GIVES;) {
    REQUIRE(piece.size > 0 && str_starts_with(*expected, piece.text));
    REQUIRE(piece.frame || piece.flaw.kind);
    REQUIRE(!piece.flaw.kind || strlen(piece.flaw.detail) > 0);
    if (piece.frame)
      REQUIRE(piece.frame->text >= piece.text.data &&
              piece.frame->text + piece.frame->size <= piece.text.data + piece.size);
    *expected = str_after(*expected, piece.size);
  }
}

static void check_stream(Str input, size_t step, FlushReason between_reads, FlushReason at_end) {
  Stream stream = {0};
  Str expected = input;
  while (input.size && !stream.limit) {
    stream_add(&stream, take_read(&input, step));
    take_pieces(&stream, between_reads, &expected);
  }
  take_pieces(&stream, at_end, &expected);
  REQUIRE(expected.size == 0 || stream.limit);
  stream_free(&stream);
}

static void fuzz(Str input) {
  size_t step = 1 + input.size % 13;
  for (Framing setting = FRAMING_AUTO; setting <= FRAMING_U32BE; setting++) {
    Buf whole = message_sizes(setting, input, input.size);
    Buf divided = message_sizes(setting, input, step);
    REQUIRE(str_equal(buf_str(&whole), buf_str(&divided)));
    buf_free(&whole);
    buf_free(&divided);
  }
  check_stream(input, input.size, FLUSH_NONE, FLUSH_EXITED);
  check_stream(input, step, FLUSH_NONE, FLUSH_KILLED);
  check_stream(input, step, FLUSH_PEER, FLUSH_END);
}
