#include "view/transcript.h"

#include "view/marks.h"
#include "json/compact.h"

typedef struct {
  Transcript *transcript;
  bool masks_secrets;
  PassageVisitor visit;
  void *context;
  Splitter splitters[SIDE_STDERR + 1];
  size_t frame_records;
  Buf compact;
  JsonDoc doc;
  Buf masked; /* a frame's copy */
} Reading;

static void note_sender(void *context, const Item *item) {
  Transcript *transcript = context;
  if (item->kind == ITEM_FRAME && item->value_is_in_source)
    VEC_PUSH(&transcript->senders, (uint8_t)item->side);
}

bool transcript_open(Transcript *transcript, Input *input, Failure *failure) {
  *transcript = (Transcript){.input = input};
  input_check(input, (Observer){transcript, .on_item = note_sender}, &transcript->check);
  if (!input_was_read(&transcript->check, failure))
    return false;
  transcript->describer = describer_new(transcript->check.program);
  return true;
}

void transcript_close(Transcript *transcript) {
  if (transcript->describer)
    describer_free(transcript->describer);
  check_result_free(&transcript->check);
  VEC_FREE(&transcript->senders);
}

Records *transcript_records(const Input *input, Failure *failure) {
  return input->is_held ? records_open_memory(input->name, buf_str(&input->bytes))
                        : records_open(input->name, &input->options.reader, failure);
}

static void hand_on(Reading *reading, const Record *record, Side side, WireMessage message) {
  Describer *describer = reading->transcript->describer;
  Passage passage = {.record = record, .is_message = true, .side = side, .message = message};
  if (message.frame && side != SIDE_STDERR) {
    if (reading->masks_secrets)
      passage.message.frame = marks_masked_copy(describer, message.frame, side, &reading->masked);
    passage.message.body = json_text(passage.message.frame);
    passage.description = describe_frame(describer, passage.message.frame, side);
  }
  reading->visit(reading->context, &passage);
}

static void hand_on_whole(Reading *reading, const Record *record, Side side) {
  WireMessage message;
  while (splitter_next(&reading->splitters[side], &message))
    hand_on(reading, record, side, message);
}

static void finish_side(Reading *reading, Side side, int64_t time) {
  splitter_finish(&reading->splitters[side]);
  hand_on_whole(reading, &(Record){.kind = RECORD_BYTES, .side = side, .time = time}, side);
}

static void finish_all_sides(Reading *reading, int64_t time) {
  for (Side side = SIDE_CLIENT; side <= SIDE_STDERR; side++)
    finish_side(reading, side, time);
}

static void read_frame(Reading *reading, const Record *record) {
  const Transcript *transcript = reading->transcript;
  size_t index = reading->frame_records++;
  Side side = record->side;
  if (side == SIDE_NONE && index < transcript->senders.count)
    side = transcript->senders.items[index];
  finish_side(reading, side, record->time);

  const JsonNode *frame = record->frame;
  if (record->is_pretty) {
    reading->compact.size = 0;
    json_add_compact(&reading->compact, frame);
    json_scan(&reading->doc, buf_str(&reading->compact));
    frame = reading->doc.nodes;
  }
  hand_on(reading, record, side, (WireMessage){record->framing, true, .frame = frame});
}

static void adopt_framing(Reading *reading, const JsonNode *name) {
  for (Side side = SIDE_CLIENT; side <= SIDE_BACKEND && json_is(name, NODE_STRING); side++)
    framing_from_name(json_raw_string(name), &reading->splitters[side].framer.setting);
}

static void read_record(Reading *reading, const Record *record) {
  if (record->kind == RECORD_FRAME) {
    read_frame(reading, record);
  } else if (record->kind == RECORD_BYTES) {
    splitter_add(&reading->splitters[record->side], record->bytes);
    hand_on_whole(reading, record, record->side);
  } else if (record->kind != RECORD_TITLE) {
    if (record->kind == RECORD_HEADER)
      adopt_framing(reading, json_member(record->node, "framing"));
    else if (record->event == EVENT_EOF)
      finish_side(reading, record->side, record->time);
    else if (record->event == EVENT_EXIT || record->event == EVENT_CLOSE)
      finish_all_sides(reading, record->time);
    reading->visit(reading->context, &(Passage){.record = record, .side = record->side});
  }
}

bool transcript_read(Transcript *transcript, bool masks_secrets, PassageVisitor visit,
                     void *context, Failure *failure) {
  Records *records = transcript_records(transcript->input, failure);
  if (!records)
    return false;
  Reading reading = {transcript, masks_secrets, visit, context};
  for (size_t i = 0; i < COUNT_OF(reading.splitters); i++)
    reading.splitters[i].masks_secrets = masks_secrets;
  reading.splitters[SIDE_STDERR].framer.setting = FRAMING_LINES;

  Record record;
  ReadStatus status;
  int64_t last_time = NO_TIME;
  while ((status = records_next(records, &record, failure)) == READ_OK) {
    read_record(&reading, &record);
    last_time = MAX_OF(last_time, record.time);
  }
  finish_all_sides(&reading, last_time);

  for (size_t i = 0; i < COUNT_OF(reading.splitters); i++)
    splitter_free(&reading.splitters[i]);
  buf_free(&reading.compact);
  buf_free(&reading.masked);
  json_doc_free(&reading.doc);
  records_close(records);
  return status == READ_END;
}
