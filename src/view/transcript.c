#include "view/transcript.h"

#include "json/compact.h"

typedef struct {
  Describer *describer;
  PassageVisitor visit;
  void *context;
  Stream streams[SIDE_BACKEND + 1];
  Buf wire;
} Reading;

static void note_sender(void *context, const Item *item) {
  Transcript *transcript = context;
  if (item->kind == ITEM_FRAME && item->framing == FRAMING_AUTO && item->value_is_in_source)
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
  describer_free(transcript->describer);
  check_result_free(&transcript->check);
  VEC_FREE(&transcript->senders);
}

bool transcript_read_records(Transcript *transcript, RecordVisitor visit, void *context,
                             Failure *failure) {
  Records *records = input_records(transcript->input, failure);
  if (!records)
    return false;
  Buf compact = {0};
  JsonDoc doc = {0};
  size_t bare_frames = 0;
  Record record;
  ReadStatus status;
  while ((status = records_next(records, &record, failure)) == READ_OK) {
    if (record.kind == RECORD_FRAME && record.framing == FRAMING_AUTO &&
        bare_frames < transcript->senders.count)
      record.side = transcript->senders.items[bare_frames++];
    if (record.kind == RECORD_FRAME && record.is_pretty) {
      compact.size = 0;
      json_add_compact(&compact, record.frame);
      json_scan(&doc, buf_str(&compact));
      record.frame = doc.nodes;
      record.is_pretty = false;
    }
    if (record.kind != RECORD_TITLE)
      visit(context, &record);
  }
  buf_free(&compact);
  json_doc_free(&doc);
  records_close(records);
  return status == READ_END;
}

static void hand_on(Reading *reading, const Record *record, Side side, WireMessage message) {
  Passage passage = {.record = record, .is_message = true, .side = side, .message = message};
  if (message.frame)
    passage.description = describe_frame(reading->describer, message.frame, side);
  reading->visit(reading->context, &passage);
}

static void drain(Reading *reading, const Record *record, Side side, FlushReason flush) {
  if (side_peer(side) == SIDE_NONE)
    return;
  for (WireMessage message; wire_next(&reading->streams[side], flush, &message);)
    hand_on(reading, record, side, message);
}

static void drain_both(Reading *reading, const Record *record) {
  drain(reading, record, SIDE_CLIENT, FLUSH_END);
  drain(reading, record, SIDE_BACKEND, FLUSH_END);
}

static void read_traffic(Reading *reading, const Record *record) {
  Side side = record->side;
  Stream *stream = &reading->streams[side];
  drain(reading, record, side_peer(side), FLUSH_PEER);
  if (record->kind == RECORD_FRAME && stream_pending(stream).size == 0) {
    stream_note_frame(stream, record->framing);
    hand_on(reading, record, side,
            (WireMessage){record->framing, true, .body = json_text(record->frame),
                          .frame = record->frame});
    return;
  }
  reading->wire.size = 0;
  record_add_wire(&reading->wire, record);
  stream_add(stream, buf_str(&reading->wire));
  drain(reading, record, side, FLUSH_NONE);
}

static void read_record(void *context, const Record *record) {
  Reading *reading = context;
  if (record->kind == RECORD_BYTES && record->side == SIDE_STDERR) {
    hand_on(reading, record, SIDE_STDERR, (WireMessage){.body = record->bytes});
  } else if (record->kind == RECORD_FRAME || record->kind == RECORD_BYTES) {
    read_traffic(reading, record);
  } else {
    if (record->event == EVENT_EOF)
      drain(reading, record, record->side, FLUSH_END);
    else if (event_is_ending(record->event))
      drain_both(reading, record);
    reading->visit(reading->context, &(Passage){.record = record, .side = record->side});
  }
}

bool transcript_read(Transcript *transcript, PassageVisitor visit, void *context,
                     Failure *failure) {
  Reading reading = {transcript->describer, visit, context};
  bool is_done = transcript_read_records(transcript, read_record, &reading, failure);
  drain_both(&reading, &(Record){.kind = RECORD_BYTES, .time = NO_TIME});
  for (size_t i = 0; i < COUNT_OF(reading.streams); i++)
    stream_free(&reading.streams[i]);
  buf_free(&reading.wire);
  return is_done;
}
