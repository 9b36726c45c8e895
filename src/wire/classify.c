#include "wire/classify.h"

#include "base/limits.h"
#include "wire/record.h"

ScanStatus classify_scan(Stream *stream, Str text) {
  JsonDoc *doc = &stream->doc;
  ScanStatus status = json_scan_first(doc, text);
  if (status == SCAN_OVER_LIMIT)
    stream->limit = doc->problem;
  else if (doc->end && doc->nodes->depth > LIMIT_NESTING)
    stream->limit = OVER_NESTING_LIMIT;
  else if (doc->end && doc->nodes->size > LIMIT_FRAME_BYTES)
    stream->limit = OVER_FRAME_LIMIT;
  return status;
}

Piece classify_frame(Stream *stream, size_t size, Flaw flaw) {
  const JsonDoc *doc = &stream->doc;
  if (!flaw.kind)
    flaw = flaw_of_frame(&stream->detail, doc->nodes, doc->problem_at, doc->repeated);
  return (Piece){size, doc->nodes, .flaw = flaw};
}

Piece classify_unfinished(Stream *stream, FlushReason flush, size_t sent) {
  /* In UTF-16, a NUL follows the last LF. */
  if (stream->is_after_loss && str_equal(stream_pending(stream), STR("\0")))
    return (Piece){1, .flaw = {FLAW_MORE_NOISE, "the text goes on"}};
  Flaw flaw =
      flaw_of_cut(&stream->detail, flush == FLUSH_EXITED ? FLAW_TRUNCATED : FLAW_UNFINISHED, sent);
  if (flush == FLUSH_KILLED)
    flaw = flaw_new(&stream->detail, FLAW_TORN,
                    "the last message is incomplete: its sender or the recording was cut off");
  flaw.lost_frame = true;
  return (Piece){stream_pending(stream).size, .flaw = flaw};
}

bool classify_looks_like_frame(Str text) {
  text = str_trim(text);
  if (str_starts_with(text, STR("[")))
    text = str_trim(str_after(text, 1));
  if (!str_starts_with(text, STR("{")))
    return false;
  text = str_trim(str_after(text, 1));
  return text.size == 0 || text.data[0] == '"' || text.data[0] == '\'';
}
