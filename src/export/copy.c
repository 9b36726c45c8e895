#include "export/copy.h"

#include <inttypes.h>

#include "secrets/secrets.h"
#include "view/marks.h"
#include "write/encode.h"
#include "json/compact.h"

typedef struct {
  Transcript *transcript;
  bool masks_secrets;
  Buf *out;
  /* All the text and base64 of each side, joined, since a secret may lie across records. */
  Buf bytes[SIDE_STDERR + 1];
  size_t taken[SIDE_STDERR + 1];
  Buf masked; /* a frame's copy */
} Copy;

static bool is_rewritten(const Record *record, Str key) {
  static const char *const contents[] = {"direction", "framing", "frame", "text", "base64"};
  bool is_traffic = record->kind == RECORD_FRAME || record->kind == RECORD_BYTES;
  for (size_t i = 0; is_traffic && i < COUNT_OF(contents); i++)
    if (str_is(key, contents[i]))
      return true;
  return str_is(key, "t");
}

/* Each with a comma after it. */
static void add_own_members(Buf *out, const Record *record) {
  if (!record->node || record->is_foreign)
    return;
  Arena arena = {0};
  JSON_EACH (member, record->node) {
    if (is_rewritten(record, json_decoded_key(member, &arena)))
      continue;
    buf_printf(out, "\"%.*s\":", STR_ARG(json_raw_key(member)));
    json_add_compact(out, member);
    buf_add_char(out, ',');
  }
  arena_free(&arena);
}

void export_start_record(Buf *out, const Record *record, Side side, int64_t time) {
  buf_add_char(out, '{');
  if (time != NO_TIME)
    buf_printf(out, "\"t\":%" PRId64 ",", time);
  if (side != SIDE_NONE)
    buf_printf(out, "\"direction\":\"%s\",", side_name(side));
  add_own_members(out, record);
}

void export_end_with_frame(Buf *out, Framing framing, Str body) {
  encode_frame(out, &(RecordPrefix){0}, framing == FRAMING_AUTO ? FRAMING_LINES : framing, body);
}

void export_end_with_bytes(Buf *out, Str bytes) {
  encode_bytes(out, &(RecordPrefix){0}, bytes);
}

void export_add_event(Buf *out, const Record *record, int64_t time) {
  export_start_record(out, record, SIDE_NONE, time);
  out->size--; /* the last comma */
  buf_add(out, STR("}\n"));
}

static void gather_bytes(void *context, const Record *record) {
  Copy *copy = context;
  if (record->kind == RECORD_BYTES)
    buf_add(&copy->bytes[record->side], record->bytes);
}

static void mask_frames_in(Copy *copy, Side side) {
  Buf *bytes = &copy->bytes[side];
  Stream stream = {0};
  stream_add(&stream, buf_str(bytes));
  size_t offset = 0;
  for (WireMessage message; wire_next(&stream, FLUSH_END, &message);) {
    if (message.frame)
      describe_mask_secrets(copy->transcript->describer, message.frame, side,
                            bytes->data + offset + message.head.size);
    offset += message.head.size + message.body.size + message.tail.size;
  }
  stream_free(&stream);
}

static bool gather_and_mask(Copy *copy, Failure *failure) {
  if (!transcript_read_records(copy->transcript, gather_bytes, copy, failure))
    return false;
  mask_frames_in(copy, SIDE_CLIENT);
  mask_frames_in(copy, SIDE_BACKEND);
  for (Side side = SIDE_CLIENT; side <= SIDE_STDERR; side++)
    if (copy->bytes[side].size)
      secrets_mask_all(copy->bytes[side].data, copy->bytes[side].size);
  return true;
}

/* What a file that is still growing has gained since it was gathered is left out. */
static Str bytes_of(Copy *copy, const Record *record) {
  if (!copy->masks_secrets)
    return record->bytes;
  Str bytes = str_after(buf_str(&copy->bytes[record->side]), copy->taken[record->side]);
  bytes.size = MIN_OF(bytes.size, record->bytes.size);
  copy->taken[record->side] += bytes.size;
  return bytes;
}

static Str frame_of(Copy *copy, const Record *record) {
  return json_text(copy->masks_secrets
                       ? marks_masked_copy(copy->transcript->describer, record->frame, record->side,
                                           &copy->masked)
                       : record->frame);
}

static void add_record(Copy *copy, const Record *record) {
  Buf *out = copy->out;
  size_t start = out->size;
  if (record->kind == RECORD_HEADER || record->kind == RECORD_EVENT)
    export_add_event(out, record, record->time);
  else
    export_start_record(out, record, record->side, record->time);
  if (copy->masks_secrets)
    secrets_mask_all(out->data + start, out->size - start);
  if (record->kind == RECORD_FRAME)
    export_end_with_frame(out, record->framing, frame_of(copy, record));
  else if (record->kind == RECORD_BYTES)
    export_end_with_bytes(out, bytes_of(copy, record));
}

/* Rules see what kind of file they read, and whether it is cut; only a header can say the last. */
static void add_opening(Copy *copy, const Record *first) {
  const InputFacts *facts = &copy->transcript->check.facts;
  bool has_header = first->kind == RECORD_HEADER || facts->ending == ENDING_CUT;
  if (first->kind == RECORD_HEADER)
    add_record(copy, first);
  else if (has_header)
    buf_add(copy->out, STR("{\"magitap\":1}\n"));
  bool is_records = facts->form == FORM_RECORDS || facts->form == FORM_FIXTURE;
  if (has_header ? facts->form != FORM_TRACE : !is_records)
    buf_printf(copy->out, "{\"event\":\"origin\",\"form\":\"%s\"}\n", form_name(facts->form));
}

static void copy_record(void *context, const Record *record) {
  Copy *copy = context;
  if (copy->out->size == 0)
    add_opening(copy, record);
  if (record->kind != RECORD_HEADER && record->event != EVENT_ORIGIN)
    add_record(copy, record);
}

bool export_copy(Transcript *transcript, bool masks_secrets, Buf *out, Failure *failure) {
  Copy copy = {transcript, masks_secrets, out};
  bool is_done = (!masks_secrets || gather_and_mask(&copy, failure)) &&
                 transcript_read_records(transcript, copy_record, &copy, failure);
  for (size_t i = 0; i < COUNT_OF(copy.bytes); i++)
    buf_free(&copy.bytes[i]);
  buf_free(&copy.masked);
  return is_done;
}
