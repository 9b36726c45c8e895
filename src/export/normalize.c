#include "export/normalize.h"

#include "base/hash.h"
#include "export/copy.h"
#include "export/renumber.h"
#include "view/output.h"
#include "write/encode.h"

typedef struct {
  bool keeps_times, keeps_stalls, keeps_hang_ups;
  Buf *out;
  Numbering numbering;
  Buf closing;      /* the events since the last message, */
  Buf bare_closing; /* and the same less the hang-ups, whose order at the end is a race */
  Buf body, wire, plain;
  JsonDoc doc;
} Normalizer;

static int64_t time_of(const Normalizer *normalizer, const Record *record) {
  return normalizer->keeps_times ? record->time : NO_TIME;
}

static void add_event(Normalizer *normalizer, const Record *record) {
  bool is_chance = record->event == EVENT_UNKNOWN || record->side == SIDE_STDERR ||
                   (record->event == EVENT_STALL && !normalizer->keeps_stalls);
  if (is_chance)
    return;
  export_add_event(&normalizer->closing, record, time_of(normalizer, record));
  if (record->event != EVENT_EOF || normalizer->keeps_hang_ups)
    export_add_event(&normalizer->bare_closing, record, time_of(normalizer, record));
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
                      time_of(normalizer, passage->record));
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

static bool rewrite(Transcript *transcript, Map *traits, Buf *out, Failure *failure) {
  Normalizer normalizer = {.keeps_times = trait_is_kept(traits, STR("times")),
                           .keeps_stalls = trait_is_kept(traits, STR("stalls")),
                           .keeps_hang_ups = trait_is_kept(traits, STR("last hang-ups")),
                           .out = out,
                           .numbering.traits = traits};
  out->size = 0;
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

/* Equal for checks that found the same things at the same frames. */
static uint64_t verdict_of(const CheckResult *check) {
  uint64_t verdict = check->status;
  VEC_EACH (finding, &check->findings)
    verdict +=
        hash_pair(hash_pair(finding->rule->index, finding->severity), finding->location.frame);
  return verdict;
}

static uint64_t attempt(Transcript *transcript, Map *traits, Input *result, Failure *failure) {
  if (!rewrite(transcript, traits, &result->bytes, failure))
    return 0;
  CheckResult check;
  input_check(result, (Observer){0}, &check);
  uint64_t verdict = verdict_of(&check);
  check_result_free(&check);
  return verdict;
}

/* Starts with every trait kept, and lets go of each that makes no difference. */
static void keep_what_counts(Transcript *transcript, Map *traits, Input *result, Failure *failure) {
  for (MapEntry *trait = traits->oldest; trait; trait = trait->newer)
    *(bool *)map_block(trait) = true;
  uint64_t wanted = attempt(transcript, traits, result, failure);
  for (MapEntry *trait = traits->oldest; trait && !failure->message; trait = trait->newer) {
    bool *is_kept = map_block(trait);
    *is_kept = false;
    *is_kept = attempt(transcript, traits, result, failure) != wanted;
    if (*is_kept)
      output_notice("%s: the %.*s are not normalized, since that would change the findings",
                    result->name, STR_ARG(map_key(trait)));
  }
  rewrite(transcript, traits, &result->bytes, failure);
}

bool export_normalize(Input *draft, Failure *failure) {
  Input result = input_draft(draft);
  Map traits = {0};
  Transcript transcript;
  if (transcript_open(&transcript, draft, failure) &&
      attempt(&transcript, &traits, &result, failure) != verdict_of(&transcript.check))
    keep_what_counts(&transcript, &traits, &result, failure);
  transcript_close(&transcript);
  map_free(&traits);
  input_close(draft);
  *draft = result;
  return !failure->message;
}
