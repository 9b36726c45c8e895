#include "base/utf8.h"
#include "wire/classify.h"

static const Piece waiting = {0};

static bool is_one_of(char c, const char *set) {
  return c && strchr(set, c);
}

static Piece noise(size_t size, Flaw flaw) {
  return (Piece){size, .flaw = flaw};
}

static Piece more_noise(size_t size) {
  return noise(size, (Flaw){FLAW_MORE_NOISE, "the text goes on"});
}

static Piece log_text(Stream *stream, size_t size, const char *detail) {
  return stream->is_after_noise || stream->pending.is_remainder
             ? more_noise(size)
             : noise(size, (Flaw){FLAW_NOISE, detail});
}

static Piece log_line(Stream *stream, size_t size) {
  return log_text(stream, size,
                  "text that is no message: probably a log line, which belongs on stderr");
}

static Piece blank_line(Stream *stream, Str line) {
  if (stream->has_told_blank_line || stream->is_after_flaw || !str_ends_with(line, STR("\n")))
    return more_noise(line.size);
  stream->has_told_blank_line = true;
  if (stream->framing == FRAMING_CONTENT_LENGTH || stream->framing == FRAMING_U32BE)
    return noise(line.size,
                 (Flaw){FLAW_HEADER, "a line end follows a message, and its length leaves it out"});
  return noise(line.size, (Flaw){FLAW_BLANK_LINE, "an empty line lies between messages"});
}

static Flaw bom_flaw(void) {
  return (Flaw){FLAW_BOM, "a byte order mark precedes the message: write UTF-8 without one"};
}

static Str without_bom(Str text) {
  return str_starts_with(text, STR(UTF8_BOM)) ? str_after(text, strlen(UTF8_BOM)) : text;
}

static Piece whole_frame(Stream *stream, Str line, FlushReason flush) {
  Flaw flaw = without_bom(line).size < line.size ? bom_flaw() : (Flaw){0};
  Piece piece = classify_frame(stream, line.size, flaw);
  if (piece.flaw.kind || stream->pending.is_remainder)
    return piece;
  if (!str_ends_with(line, STR("\n")) && flush != FLUSH_KILLED) {
    piece.flaw = (Flaw){FLAW_NO_NEWLINE, "no newline follows the last message"};
  } else if (str_ends_with(line, STR("\r\n")) && !stream->has_told_crlf) {
    piece.flaw = (Flaw){FLAW_CRLF, "messages end in CRLF, not in LF alone"};
    stream->has_told_crlf = true;
  }
  return piece;
}

/* A whole message, with `rest` after it on its line. */
static Piece leading_frame(Stream *stream, Str line, Str rest) {
  Flaw flaw = {0};
  if (!stream->pending.is_remainder)
    flaw = rest.data[0] == '{'
               ? (Flaw){FLAW_SPLICED, "two messages share a line: a newline is missing, or two "
                                      "writes were spliced"}
               : (Flaw){FLAW_INVALID_JSON, "more text follows the message on its line"};
  return classify_frame(stream, (size_t)(rest.data - line.data), flaw);
}

/* Finds and scans a whole message that ends the text and has something else in front of it. */
static const char *trailing_frame(Stream *stream, Str text) {
  const char *start = extent_last_object(text);
  if (!start || start == text.data)
    return NULL;
  Str object = str_between(start, text.data + text.size);
  return classify_looks_like_frame(object) && classify_scan(stream, object) <= SCAN_BAD_UTF8 ? start
                                                                                             : NULL;
}

/* Whether another message seems to start at `at`: it opens with the same key as `text`. */
static bool opens_alike(Str text, const char *at) {
  const char *colon = memchr(text.data, ':', text.size);
  return colon && at > text.data &&
         str_starts_with(str_between(at, text.data + text.size), str_between(text.data, colon));
}

/* The part of `line` before `second`, where the second message starts. */
static Piece interrupted_frame(Stream *stream, Str line, Str text, const char *second) {
  Str first = str_between(text.data, second);
  stream->interrupted = (Extent){0};
  extent_follow(&stream->interrupted, first);
  return noise((size_t)(second - line.data), flaw_of_splice(&stream->detail, first.size));
}

static bool ends_interrupted_frame(Stream *stream, Str text) {
  Extent extent = stream->interrupted;
  extent.size = 0;
  if (extent.depth == 0 || extent_follow(&extent, text) != EXTENT_CLOSED || extent.size < text.size)
    return false;
  stream->interrupted = (Extent){0};
  return true;
}

static Piece short_line(Stream *stream, Str line, Str text) {
  const char *second = trailing_frame(stream, text);
  return second && opens_alike(text, second)
             ? interrupted_frame(stream, line, text, second)
             : noise(line.size, flaw_of_short_line(&stream->detail, text));
}

static Piece invalid_line(Stream *stream, Str line, Str text) {
  const char *problem_at = stream->doc.problem_at;
  Flaw flaw = flaw_of_syntax(&stream->detail, &stream->doc, text);
  const char *second = trailing_frame(stream, text);
  if (second && second <= problem_at)
    return interrupted_frame(stream, line, text, second);
  /* Neither message is whole. The scanner stops at the second's brace, or after its first quote. */
  second = *problem_at == '{' || problem_at - text.data < 2 ? problem_at : problem_at - 2;
  if (opens_alike(text, second))
    flaw = flaw_of_splice(&stream->detail, (size_t)(second - text.data));
  return noise(line.size, flaw);
}

/* A log line may quote a message, as in `got {"id":1}`, so only one that is run into counts. */
static Piece other_text(Stream *stream, Str line, Str text) {
  const char *frame = trailing_frame(stream, text);
  if (frame && !char_is_space(frame[-1]) && !is_one_of(frame[-1], ":=>("))
    return log_text(stream, (size_t)(frame - line.data),
                    "text with no newline runs into a message: probably a log line, which belongs "
                    "on stderr");
  Piece piece = log_line(stream, line.size);
  piece.flaw.lost_frame = frame != NULL;
  return piece;
}

/* After an opening line, one of these says that the lines that follow go on with it. */
static bool invites_more(Str line) {
  Str text = str_trim(line);
  return str_ends_with(line, STR("\n")) && (text.data[0] == '{' || text.data[0] == '[') &&
         is_one_of(text.data[text.size - 1], "{[,:");
}

static Piece given_up_lines(Stream *stream, Str lines) {
  Str text = str_trim(without_bom(lines));
  if (!classify_looks_like_frame(text))
    return log_line(stream, lines.size);
  return noise(lines.size, classify_scan(stream, text) == SCAN_INVALID
                               ? flaw_of_syntax(&stream->detail, &stream->doc, text)
                               : flaw_of_cut(&stream->detail, FLAW_TRUNCATED, text.size));
}

static Piece closed_lines(Stream *stream, Str lines) {
  Str text = str_trim(without_bom(lines));
  if (classify_scan(stream, text) > SCAN_BAD_UTF8)
    return given_up_lines(stream, lines);
  return classify_frame(stream, lines.size,
                        flaw_new(&stream->detail, FLAW_PRETTY,
                                 "the message is spread over %zu lines: it was probably "
                                 "pretty-printed",
                                 stream->doc.newlines + 1));
}

static bool is_message_by_itself(Str line) {
  Extent extent = {0};
  return str_starts_with(line, STR("{\"")) && extent_follow(&extent, line) == EXTENT_CLOSED &&
         str_trim(str_after(line, extent.size)).size == 0;
}

/* Follows a value over as many lines as it takes. The extent counts from after any BOM. */
static Piece extend(Stream *stream, FlushReason flush) {
  Pending *pending = &stream->pending;
  Str bytes = stream_pending(stream);
  Str json = without_bom(bytes);
  for (;;) {
    const char *start = json.data + pending->extent.size;
    Str unsearched = str_after(bytes, pending->searched);
    const char *newline = memchr(unsearched.data, '\n', unsearched.size);
    const char *end = newline ? newline + 1 : bytes.data + bytes.size;
    pending->searched = (size_t)(end - bytes.data);
    Str before = str_between(bytes.data, start);
    if (!newline && flush < FLUSH_END) {
      bool has_gone_on = bytes.size > pending->framer.message.size;
      return flush == FLUSH_PEER && !has_gone_on ? given_up_lines(stream, before) : waiting;
    }
    if (is_message_by_itself(str_between(start, end)) ||
        extent_follow(&pending->extent, str_between(json.data, end)) == EXTENT_BROKEN)
      return given_up_lines(stream, before);
    Str after = str_between(json.data + pending->extent.size, end);
    if (pending->extent.state == EXTENT_CLOSED)
      return closed_lines(stream, str_between(bytes.data, str_trim(after).size ? after.data : end));
    if (!newline)
      return classify_looks_like_frame(json) ? classify_unfinished(stream, flush, json.size)
                                             : log_line(stream, bytes.size);
  }
}

static bool starts_extending(Stream *stream, Str line) {
  Pending *pending = &stream->pending;
  Str json = without_bom(line);
  pending->searched = line.size;
  pending->is_extending = !pending->is_remainder && invites_more(json) &&
                          extent_follow(&pending->extent, json) == EXTENT_OPEN;
  return pending->is_extending;
}

/* White space counts towards a cut at a round size, but the line's end does not. */
static Str content_of(Str line) {
  Str text = without_bom(line);
  text.size -= str_ends_with(text, STR("\n"));
  text.size -= str_ends_with(text, STR("\r"));
  return text;
}

static bool is_start_of_header(Str text) {
  return str_starts_with(text, STR("Content-")) || str_starts_with(STR("Content-"), text);
}

static Piece classify_text(Stream *stream, Str line, FlushReason flush) {
  Str text = content_of(line);
  if (str_trim(text).size == 0)
    return text.data == line.data ? blank_line(stream, line) : noise(line.size, bom_flaw());
  /* The inner lines of a lost pretty-printed message may be JSON too. */
  if (stream->is_after_loss && char_is_space(text.data[0]))
    return more_noise(line.size);
  if (ends_interrupted_frame(stream, text))
    return more_noise(line.size);

  Flaw encoding = flaw_of_encoding(text);
  if (encoding.kind) {
    encoding.kind = stream->is_after_loss ? FLAW_MORE_NOISE : encoding.kind;
    return noise(line.size, encoding);
  }

  ScanStatus status = classify_scan(stream, text);
  const JsonDoc *doc = &stream->doc;
  if (doc->end) {
    Str rest = str_trim(str_between(doc->end, text.data + text.size));
    if (rest.size == 0)
      return whole_frame(stream, line, flush);
    bool is_meant = classify_looks_like_frame(text);
    if (is_meant && !is_one_of(rest.data[0], ",:\"]"))
      return leading_frame(stream, line, rest);
    if (is_meant)
      return noise(line.size, (Flaw){FLAW_INVALID_JSON, "a bracket closes the message too early",
                                     .lost_frame = true});
    return other_text(stream, line, str_trim(text));
  }
  if (status == SCAN_INCOMPLETE && starts_extending(stream, line))
    return extend(stream, flush);
  bool is_last = !str_ends_with(line, STR("\n")) && flush >= FLUSH_END;
  bool is_meant = classify_looks_like_frame(text);
  if (is_last && (is_meant ? status == SCAN_INCOMPLETE : is_start_of_header(text)))
    return classify_unfinished(stream, flush, text.size);
  if (!is_meant)
    return other_text(stream, line, str_trim(text));
  return status == SCAN_INCOMPLETE ? short_line(stream, line, text)
                                   : invalid_line(stream, line, text);
}

Piece classify_line(Stream *stream, FlushReason flush) {
  const Pending *pending = &stream->pending;
  if (pending->is_extending)
    return extend(stream, flush);
  if (!pending->is_whole && flush < FLUSH_END)
    return waiting;
  Str line = {stream_pending(stream).data, pending->lead + pending->framer.message.size};
  return classify_text(stream, line, flush);
}

Piece classify_stray(Stream *stream, Str stray) {
  if (str_is(stray, UTF8_BOM))
    return noise(stray.size, bom_flaw());
  if (!classify_looks_like_frame(stray))
    return log_text(
        stream, stray.size,
        "stray bytes lie between messages: probably a log line, which belongs on stderr");
  Flaw flaw = {stream->is_after_noise ? FLAW_MORE_NOISE : FLAW_HEADER, "a message has no header"};
  if (classify_scan(stream, stray) <= SCAN_BAD_UTF8)
    return classify_frame(stream, (size_t)(stream->doc.end - stray.data), flaw);
  flaw.lost_frame = true;
  return noise(stray.size, flaw);
}
