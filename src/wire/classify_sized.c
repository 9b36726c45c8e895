#include <inttypes.h>

#include "base/text.h"
#include "base/utf8.h"
#include "wire/classify.h"

enum { MOST_LINE_END = 2 }; /* a body may end in CRLF, which may come in a write of its own */

typedef struct {
  Stream *stream;
  const MessageSizes *message;
  Str header;
  Str json; /* from the start of the body, less any BOM, to the last pending byte */
  Str body; /* as much of that as the header declares */
  bool has_bom;
} Sized;

static const Piece waiting = {0};

static Sized sized_of(Stream *stream) {
  const MessageSizes *message = &stream->pending.framer.message;
  Str bytes = stream_pending(stream);
  Sized sized = {stream, message,
                 .header = {bytes.data, stream->pending.lead + message->header_size}};
  sized.json = str_after(bytes, sized.header.size);
  sized.body = (Str){sized.json.data, message->size - message->header_size};
  sized.has_bom = str_starts_with(sized.body, STR(UTF8_BOM));
  if (sized.has_bom) {
    sized.json = str_after(sized.json, strlen(UTF8_BOM));
    sized.body = str_after(sized.body, strlen(UTF8_BOM));
  }
  return sized;
}

static size_t size_up_to(const Sized *sized, const char *end) {
  return (size_t)(end - sized->header.data);
}

static size_t declared_size(const Sized *sized) {
  return size_up_to(sized, sized->body.data + sized->body.size);
}

static bool has_fields(const Sized *sized) {
  return sized->message->framing == FRAMING_CONTENT_LENGTH &&
         (!sized->message->is_plain || sized->stream->pending.lead);
}

static Flaw header_flaw(const Sized *sized) {
  Flaw flaw = has_fields(sized) ? flaw_of_header(&sized->stream->detail, sized->header) : (Flaw){0};
  if (!flaw.kind && sized->has_bom)
    return (Flaw){FLAW_BOM, "a byte order mark starts the body: write UTF-8 without one"};
  return flaw;
}

static Piece frame_up_to(const Sized *sized, const char *end, Flaw flaw) {
  Piece piece = classify_frame(sized->stream, size_up_to(sized, end), flaw);
  piece.header = has_fields(sized) ? sized->header : (Str){0};
  return piece;
}

static const char *length_name(const Sized *sized) {
  return sized->message->framing == FRAMING_U32BE ? "the length prefix" : "Content-Length";
}

/* JavaScript, Java and C# count a character beyond the basic plane twice. */
static bool counts_characters(Str json, uint64_t length) {
  size_t pairs = 0;
  for (size_t i = 0; i < json.size; i++)
    pairs += (unsigned char)json.data[i] >= 0xF0;
  return length == utf8_count(json) || length == utf8_count(json) + pairs;
}

/* The scanned value, whose size is not the declared one. */
static Piece mismeasured_frame(const Sized *sized) {
  Stream *stream = sized->stream;
  Str json = str_between(sized->json.data, stream->doc.end);
  uint64_t length = sized->message->body_size;
  Flaw flaw = header_flaw(sized);
  if (!flaw.kind)
    flaw =
        flaw_new(&stream->detail, FLAW_LENGTH, "%s is %" PRIu64 ", but the body has %zu byte%s%s",
                 length_name(sized), length, json.size, text_plural(json.size),
                 counts_characters(json, length) ? ": it counts characters, not bytes" : "");
  return frame_up_to(sized, stream->doc.end, flaw);
}

/* Whether the next message starts `text`, as far as one byte can tell. */
static bool starts_message(const Sized *sized, Str text) {
  if (text.size == 0)
    return false;
  return sized->message->framing == FRAMING_U32BE ? text.data[0] == '\0' : text.data[0] == 'C';
}

/* A Content-Length line that starts within the body, or NULL. */
static const char *swallowed_header(const Sized *sized) {
  Str name = STR("Content-Length: ");
  const char *end = sized->json.data + sized->json.size;
  for (const char *at = sized->body.data; at < sized->body.data + sized->body.size; at++) {
    if (*at != name.data[0] || !str_starts_with(str_between(at, end), name))
      continue;
    const char *digit = at + name.size;
    while (digit < end && char_is_digit(*digit))
      digit++;
    if (digit == end || *digit == '\r')
      return at;
  }
  return NULL;
}

static Piece lost(size_t size, Flaw flaw) {
  flaw.lost_frame = true;
  return (Piece){size, .flaw = flaw};
}

/* For a body whose JSON stops short, and is not continued by what follows. */
static Piece short_body(const Sized *sized) {
  Buf *detail = &sized->stream->detail;
  bool is_ascii = utf8_count(sized->body) == sized->body.size;
  Flaw flaw = header_flaw(sized);
  if (!flaw.kind)
    flaw = flaw_new(detail, is_ascii ? FLAW_INVALID_JSON : FLAW_LENGTH,
                    "the JSON is unfinished after the %" PRIu64 " bytes that %s gives it%s",
                    sized->message->body_size, length_name(sized),
                    is_ascii ? "" : ": it probably counts characters, not bytes");
  return lost(declared_size(sized), flaw);
}

static Piece cut_by_header(const Sized *sized, const char *header) {
  return lost(size_up_to(sized, header), flaw_of_cut(&sized->stream->detail, FLAW_TRUNCATED,
                                                     (size_t)(header - sized->body.data)));
}

/* Looks for the end of the JSON beyond the declared end of the body. */
static Piece extend(const Sized *sized, FlushReason flush) {
  Stream *stream = sized->stream;
  stream->pending.is_extending = true;
  ExtentState state = extent_follow(&stream->pending.extent, sized->json);
  if (state == EXTENT_OPEN && flush == FLUSH_NONE)
    return waiting;
  if (state == EXTENT_CLOSED && classify_scan(stream, sized->json) <= SCAN_BAD_UTF8)
    return mismeasured_frame(sized);
  const char *header = swallowed_header(sized);
  return header ? cut_by_header(sized, header) : short_body(sized);
}

static Piece classify_whole(const Sized *sized, FlushReason flush) {
  Stream *stream = sized->stream;
  const char *end = sized->body.data + sized->body.size;
  ScanStatus status = classify_scan(stream, sized->body);
  if (status == SCAN_INCOMPLETE)
    return extend(sized, flush);
  if (status > SCAN_BAD_UTF8) {
    const char *header = swallowed_header(sized);
    if (header)
      return cut_by_header(sized, header);
    Flaw flaw = header_flaw(sized);
    return lost(declared_size(sized),
                flaw.kind ? flaw : flaw_of_syntax(&stream->detail, &stream->doc, sized->body));
  }
  Str rest = str_trim(str_between(stream->doc.end, end));
  if (rest.size == 0)
    return frame_up_to(sized, end, header_flaw(sized));
  if (starts_message(sized, rest) || swallowed_header(sized))
    return mismeasured_frame(sized);
  return frame_up_to(sized, end,
                     (Flaw){FLAW_INVALID_JSON, "more text follows the JSON in the body"});
}

/* Whether the JSON is all there, and the bytes that the header still promises will not come. */
static bool is_overstated(const Sized *sized, FlushReason flush) {
  Extent *extent = &sized->stream->pending.extent;
  if (extent_follow(extent, sized->json) != EXTENT_CLOSED)
    return false;
  if (starts_message(sized, str_after(sized->json, extent->size)))
    return true;
  bool lacks_much = sized->message->body_size - extent->size > MOST_LINE_END;
  return flush == FLUSH_PEER || flush == FLUSH_KILLED ? lacks_much : flush != FLUSH_NONE;
}

static Piece classify_partial(const Sized *sized, FlushReason flush) {
  Stream *stream = sized->stream;
  /* Once it has proved invalid, scanning again for each new piece would be of no use. */
  if (!stream->pending.is_invalid && sized->json.size >= strlen(UTF8_BOM) &&
      is_overstated(sized, flush)) {
    if (classify_scan(stream, sized->json) <= SCAN_BAD_UTF8)
      return mismeasured_frame(sized);
    stream->pending.is_invalid = true;
  }
  if (flush < FLUSH_END)
    return waiting;
  const char *header = swallowed_header(sized);
  return header ? cut_by_header(sized, header)
                : classify_unfinished(stream, flush, sized->body.size);
}

Piece classify_sized(Stream *stream, FlushReason flush) {
  const Pending *pending = &stream->pending;
  if (!pending->is_whole && pending->framer.phase != FRAMER_BODY)
    return flush < FLUSH_END ? waiting
                             : classify_unfinished(stream, flush, stream_pending(stream).size);
  Sized sized = sized_of(stream);
  if (!pending->is_whole)
    return classify_partial(&sized, flush);
  return pending->is_extending ? extend(&sized, flush) : classify_whole(&sized, flush);
}
