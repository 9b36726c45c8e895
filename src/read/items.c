#include "read/items.h"

#include "wire/flaw.h"
#include "json/compact.h"

static Direction *direction_of(Items *items, Side side) {
  return side == SIDE_CLIENT ? &items->client : side == SIDE_BACKEND ? &items->backend : NULL;
}

static bool has_pending(const Direction *direction) {
  return direction && stream_pending(&direction->stream).size > 0;
}

static void start_item(Item *item, const Record *record, ItemKind kind) {
  memset(item, 0, sizeof *item);
  item->kind = kind;
  item->side = record->side;
  item->conn = record->conn;
  item->time = record->time;
  item->record = record->node;
  item->source = record->source;
  item->start = record->start;
}

static void give_frame_record(Items *items, Item *item) {
  const Record *record = &items->record;
  start_item(item, record, ITEM_FRAME);
  item->framing = record->framing;
  item->frame = ++items->frames;
  item->size = record->is_pretty ? json_compact_size(record->frame) : record->frame->size;
  item->value = record->frame;
  item->layout_id = record->layout_id;
  item->value_is_in_source = true;
  if (record->repeated || record->bad_utf8)
    item->flaw = flaw_of_frame(&items->scratch, record->frame, record->bad_utf8, record->repeated);
  if (record->side)
    stream_note_frame(&direction_of(items, record->side)->stream, record->framing);
}

/* A piece has the place and the time of its last byte. */
static void give_piece(Items *items, Direction *direction, const Piece *piece, Item *item) {
  bool is_earlier = stream_pending(&direction->stream).size >= direction->fresh;
  if (is_earlier)
    *item = direction->earlier;
  else
    start_item(item, &items->record, ITEM_NOISE);
  item->framing = piece->framing;
  item->flaw = piece->flaw;
  if (!piece->frame) {
    item->text = piece->text;
    item->size = piece->size;
    return;
  }
  item->kind = ITEM_FRAME;
  item->frame = ++items->frames;
  item->value = piece->frame;
  item->header = piece->header;
  item->size = piece->frame->size;
}

static void keep_place(Items *items, Direction *direction) {
  if (direction->fresh && has_pending(direction)) {
    Item origin;
    start_item(&origin, &items->record, ITEM_NOISE);
    arena_reset(&direction->arena);
    direction->earlier = item_copy(&origin, &direction->arena);
  }
  direction->fresh = 0;
}

/* READ_END when the direction has nothing more to give for now. */
static ReadStatus drain(Items *items, Direction *direction, Item *item, Failure *failure) {
  if (!direction->is_due)
    return READ_END;
  Piece piece;
  StreamStatus status = stream_next(&direction->stream, direction->flush, &piece);
  if (status == STREAM_OVER_LIMIT)
    return container_refuse(records_container(items->records), items->record.start, failure, "%s",
                            direction->stream.limit);
  if (status == STREAM_GIVES) {
    give_piece(items, direction, &piece, item);
    return READ_OK;
  }
  keep_place(items, direction);
  if (direction->has_gap) {
    direction->has_gap = false;
    start_item(item, &items->record, ITEM_NOISE);
    item->side = direction == &items->client ? SIDE_CLIENT : SIDE_BACKEND;
    item->flaw = (Flaw){FLAW_GAP, "the recorder dropped messages here", .lost_frame = true};
    return READ_OK;
  }
  direction->is_due = false;
  direction->flush = FLUSH_NONE;
  return READ_END;
}

static void press(Direction *direction, FlushReason flush) {
  if (has_pending(direction)) {
    direction->flush = flush;
    direction->is_due = true;
  }
}

/* Whether the backend's unfinished last message is its own fault is known only from its exit. */
static void press_for_event(Items *items) {
  const Record *record = &items->record;
  int64_t code = -1;
  switch (record->event) {
  case EVENT_SIGNAL:
    items->was_signalled = true;
    break;
  case EVENT_EOF:
    if (record->side == SIDE_CLIENT)
      press(&items->client, items->was_signalled ? FLUSH_KILLED : FLUSH_END);
    break;
  case EVENT_BROKEN:
    press(direction_of(items, record->side), FLUSH_KILLED);
    break;
  case EVENT_EXIT:
  case EVENT_KILLED:
    json_int64(json_member(record->node, "code"), &code);
    press(&items->client, FLUSH_KILLED);
    press(&items->backend, code == 0 && !items->was_signalled ? FLUSH_EXITED : FLUSH_KILLED);
    break;
  case EVENT_CLOSE:
    press(&items->client, FLUSH_END);
    press(&items->backend, FLUSH_END);
    break;
  case EVENT_GAP:
    items->client.has_gap = items->client.is_due = true;
    items->backend.has_gap = items->backend.is_due = true;
    break;
  default:
    break;
  }
}

static void feed(Items *items, Direction *direction) {
  Str bytes = items->record.bytes;
  if (items->record.kind == RECORD_FRAME) {
    items->scratch.size = 0;
    record_add_wire(&items->scratch, &items->record);
    bytes = buf_str(&items->scratch);
  }
  stream_add(&direction->stream, bytes);
  direction->fresh = bytes.size;
  direction->is_due = true;
}

/* False when the current record is no item by itself. */
static bool give_record(Items *items, Item *item) {
  const Record *record = &items->record;
  Direction *direction = direction_of(items, record->side);
  if (record->kind == RECORD_FRAME && !has_pending(direction)) {
    give_frame_record(items, item);
    return true;
  }
  if (record->kind == RECORD_EVENT) {
    start_item(item, record, ITEM_EVENT);
    item->value = record->node;
    item->value_is_in_source = true;
    return record->event >= EVENT_STALL && record->event <= EVENT_CLOSE;
  }
  if (record->kind == RECORD_HEADER)
    return false;
  if (direction) {
    feed(items, direction);
    return false;
  }
  start_item(item, record, record->kind == RECORD_TITLE ? ITEM_NOISE : ITEM_STDERR);
  item->text = record->bytes;
  item->size = record->bytes.size;
  if (record->kind == RECORD_TITLE)
    item->flaw = (Flaw){FLAW_TITLE, "skipped text that is no part of the JSON"};
  return true;
}

static ReadStatus read_record(Items *items, Failure *failure) {
  ReadStatus status = records_next(items->records, &items->record, failure);
  if (status == READ_END) {
    bool is_cut = records_facts(items->records)->ending == ENDING_CUT;
    press(&items->client, is_cut ? FLUSH_KILLED : FLUSH_END);
    press(&items->backend, is_cut ? FLUSH_KILLED : FLUSH_END);
    items->is_at_end = true;
    return READ_OK;
  }
  if (status != READ_OK)
    return status;
  if (items->record.kind == RECORD_EVENT)
    press_for_event(items);
  else if (items->record.side == SIDE_CLIENT)
    press(&items->backend, FLUSH_PEER);
  else if (items->record.side == SIDE_BACKEND)
    press(&items->client, FLUSH_PEER);
  items->is_record_due = true;
  return READ_OK;
}

static ReadStatus next_from_streams(Items *items, Item *item, Failure *failure) {
  ReadStatus status = drain(items, &items->client, item, failure);
  return status == READ_END ? drain(items, &items->backend, item, failure) : status;
}

ReadStatus items_next(Items *items, Item *item, Failure *failure) {
  for (;;) {
    ReadStatus status = READ_END;
    if (items->client.is_due || items->backend.is_due)
      status = next_from_streams(items, item, failure);
    if (status != READ_END || items->is_at_end)
      return status;
    if (items->is_record_due) {
      items->is_record_due = false;
      if (give_record(items, item))
        return READ_OK;
    } else if ((status = read_record(items, failure)) != READ_OK) {
      return status;
    }
  }
}

static void direction_free(Direction *direction) {
  stream_free(&direction->stream);
  arena_free(&direction->arena);
}

void items_close(Items *items) {
  direction_free(&items->client);
  direction_free(&items->backend);
  buf_free(&items->scratch);
  records_close(items->records);
}
