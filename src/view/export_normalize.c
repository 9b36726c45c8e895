#include "view/export_normalize.h"

#include "trace/encode.h"
#include "view/export_copy.h"
#include "view/export_renumber.h"

typedef struct {
  bool keeps_timing;
  Buf *out;
  Numbering numbering;
  Buf closing;      /* the events since the last message, */
  Buf bare_closing; /* and the same less the hang-ups, whose order at the end is a race */
  Buf body, wire, plain;
  JsonDoc doc;
} Normalizer;

static void add_event(Normalizer *normalizer, const Record *record) {
  bool is_chance = record->event == EVENT_UNKNOWN || record->side == SIDE_STDERR ||
                   (record->event == EVENT_STALL && !normalizer->keeps_timing);
  if (is_chance)
    return;
  export_add_event(&normalizer->closing, record, NO_TIME);
  if (record->event != EVENT_EOF || normalizer->keeps_timing)
    export_add_event(&normalizer->bare_closing, record, NO_TIME);
}

/* A message that came in two reads must come out like one that came in one. */
static bool fits_frame(Normalizer *normalizer, const WireMessage *message, Str body) {
  normalizer->plain.size = 0;
  framer_add_message(&normalizer->plain, message->framing, body);
  return message->frame && str_equal(buf_str(&normalizer->plain), buf_str(&normalizer->wire)) &&
         encode_fits_frame(&normalizer->doc, body);
}

static void add_message(Normalizer *normalizer, const Passage *passage) {
  const WireMessage *message = &passage->message;
  buf_add(normalizer->out, buf_str(&normalizer->closing));
  normalizer->closing.size = normalizer->bare_closing.size = 0;

  normalizer->body.size = normalizer->wire.size = 0;
  if (message->frame)
    numbering_add_frame(&normalizer->numbering, &normalizer->body, message->frame,
                        passage->description);
  else
    buf_add(&normalizer->body, message->body);
  Str body = buf_str(&normalizer->body);
  wire_add(&normalizer->wire, message, body);

  /* A message that the peer or the end has cut off has no record of its own. */
  bool has_record = passage->record->side == passage->side && passage->record->kind != RECORD_EVENT;
  export_start_record(normalizer->out, has_record ? passage->record : &(Record){0}, passage->side,
                      NO_TIME);
  if (message->is_plain || fits_frame(normalizer, message, body))
    export_end_with_frame(normalizer->out, message->framing, body);
  else
    export_end_with_bytes(normalizer->out, buf_str(&normalizer->wire));
}

static void add_passage(void *context, const Passage *passage) {
  Normalizer *normalizer = context;
  if (passage->is_message && passage->side != SIDE_STDERR)
    add_message(normalizer, passage);
  else if (passage->record->kind == RECORD_HEADER)
    buf_add(normalizer->out, STR("{\"magitap\":1}\n"));
  else if (passage->record->kind == RECORD_EVENT)
    add_event(normalizer, passage->record);
}

bool export_normalize(Transcript *transcript, bool keeps_timing, Buf *out, Failure *failure) {
  Normalizer normalizer = {keeps_timing, out};
  bool is_done = transcript_read(transcript, add_passage, &normalizer, failure);
  buf_add(out, buf_str(&normalizer.bare_closing));
  numbering_free(&normalizer.numbering);
  buf_free(&normalizer.closing);
  buf_free(&normalizer.bare_closing);
  buf_free(&normalizer.body);
  buf_free(&normalizer.wire);
  buf_free(&normalizer.plain);
  json_doc_free(&normalizer.doc);
  return is_done;
}
