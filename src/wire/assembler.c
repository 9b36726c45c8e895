#include "wire/assembler.h"

#include "base/limits.h"
#include "wire/flaw.h"
#include "wire/gap.h"
#include "json/compact.h"
#include "json/escape.h"

/* The bytes that one side of one connection has sent, and that are no whole message yet. */
typedef struct {
  Stream stream;
  FlushReason flush; /* to be applied before the current record is dealt with */
  size_t fresh;      /* how many of the last pending bytes came with the current record */
  Item earlier;      /* the record that brought the pending bytes before those */
  Arena arena;       /* holds `earlier` */
  bool is_due;       /* the stream may have something to give */
  bool has_gap;      /* that is still to be given as an item */
} Direction;

/* One connection. The first is the one of the records that name none. */
struct Channel {
  uint32_t index;
  uint32_t restarts; /* earlier connections of the same name */
  Buf name;
  Direction client, backend;
  bool is_child, has_traffic, was_signalled, has_ended;
};

static Channel *add_channel(Assembler *assembler) {
  Channel *channel = MEM_NEW(Channel);
  channel->index = (uint32_t)assembler->channels.count;
  VEC_PUSH(&assembler->channels, channel);
  return channel;
}

static Channel *unnamed_channel(Assembler *assembler) {
  return assembler->channels.count ? assembler->channels.items[0] : add_channel(assembler);
}

static bool is_traffic(const Record *record) {
  return record->kind == RECORD_FRAME ||
         (record->kind == RECORD_BYTES && record->side != SIDE_STDERR);
}

/* Traffic on a connection that has ended starts another, which is called "name#2". */
static Channel *channel_named_by(Assembler *assembler, const Record *record) {
  Str name = record->conn;
  if (record->is_conn_escaped) {
    assembler->scratch.size = 0;
    char *decoded = buf_reserve(&assembler->scratch, name.size);
    name = (Str){decoded, json_unescape(name, decoded)};
  }
  Channel **known = MAP_PUT(&assembler->by_name, name, Channel *);
  if (*known && !((*known)->has_ended && is_traffic(record)))
    return *known;
  if (assembler->channels.count > LIMIT_CONNECTIONS)
    assembler->limit = "over the limit of 100,000 connections";
  Channel *channel = add_channel(assembler);
  channel->is_child = record->is_child;
  channel->restarts = *known ? (*known)->restarts + 1 : 0;
  buf_add(&channel->name, name);
  if (channel->restarts)
    buf_printf(&channel->name, "#%u", channel->restarts + 1);
  return *known = channel;
}

static Direction *direction_of(Channel *channel, Side side) {
  return side == SIDE_CLIENT ? &channel->client : side == SIDE_BACKEND ? &channel->backend : NULL;
}

static bool has_pending(const Direction *direction) {
  return direction && stream_pending(&direction->stream).size > 0;
}

static void free_directions(Channel *channel) {
  for (Side side = SIDE_CLIENT; side <= SIDE_BACKEND; side++) {
    Direction *direction = direction_of(channel, side);
    stream_free(&direction->stream);
    arena_free(&direction->arena);
    *direction = (Direction){0};
  }
}

static void start_item(const Assembler *assembler, Item *item, ItemKind kind) {
  const Record *record = assembler->record;
  *item = (Item){.kind = kind,
                 .side = record->side,
                 .connection = assembler->named->index,
                 .conn = buf_str(&assembler->named->name),
                 .is_child = assembler->named->is_child,
                 .time = record->time,
                 .record = record->node,
                 .is_foreign = record->is_foreign,
                 .source = record->source,
                 .start = record->start};
}

/* ---- Items from the streams ---- */

/* A message has the location and the time of its last byte. */
static void give_piece(Assembler *assembler, Direction *direction, const Piece *piece, Item *item) {
  if (stream_pending(&direction->stream).size >= direction->fresh)
    *item = direction->earlier;
  else
    start_item(assembler, item, ITEM_NOISE);
  item->is_derived = true;
  piece_fill_item(piece, item);
  item->frame = piece->frame ? ++assembler->frames : 0;
}

static void remember_record(Assembler *assembler, Direction *direction) {
  if (direction->fresh && has_pending(direction)) {
    Item origin;
    start_item(assembler, &origin, ITEM_NOISE);
    arena_reset(&direction->arena);
    direction->earlier = item_copy(&origin, &direction->arena);
    direction->earlier.conn = origin.conn;
  }
  direction->fresh = 0;
}

static StreamStatus drain(Assembler *assembler, Side side, Item *item) {
  Direction *direction = direction_of(assembler->channel, side);
  if (!direction->is_due)
    return STREAM_WAITS;
  Piece piece;
  StreamStatus status = stream_next(&direction->stream, direction->flush, &piece);
  assembler->limit = direction->stream.limit;
  if (status == STREAM_GIVES)
    give_piece(assembler, direction, &piece, item);
  if (status != STREAM_WAITS)
    return status;
  remember_record(assembler, direction);
  if (direction->has_gap) {
    direction->has_gap = false;
    start_item(assembler, item, ITEM_NOISE);
    item->side = side;
    item->is_derived = true;
    item->flaw = gap_flaw(&assembler->scratch, assembler->record->node);
    return STREAM_GIVES;
  }
  direction->is_due = false;
  direction->flush = FLUSH_NONE;
  return STREAM_WAITS;
}

static void flush(Direction *direction, FlushReason reason) {
  if (has_pending(direction)) {
    direction->flush = reason;
    direction->is_due = true;
  }
}

/* Whether the backend's unfinished last message is its own fault is known only from its exit. */
static void flush_for_event(Channel *channel, const Record *record) {
  int64_t code = -1;
  switch (record->event) {
  case EVENT_SIGNAL:
    channel->was_signalled = true;
    break;
  case EVENT_EOF:
    if (record->side == SIDE_CLIENT)
      flush(&channel->client, channel->was_signalled ? FLUSH_KILLED : FLUSH_END);
    break;
  case EVENT_BROKEN:
    flush(direction_of(channel, record->side), FLUSH_KILLED);
    break;
  case EVENT_EXIT:
  case EVENT_KILLED:
    json_int64(json_member(record->node, "code"), &code);
    flush(&channel->client, FLUSH_KILLED);
    flush(&channel->backend, code == 0 && !channel->was_signalled ? FLUSH_EXITED : FLUSH_KILLED);
    break;
  case EVENT_CLOSE:
  case EVENT_NO_MORE:
    flush(&channel->client, FLUSH_END);
    flush(&channel->backend, FLUSH_END);
    break;
  case EVENT_GAP:
    for (Side side = SIDE_CLIENT; side <= SIDE_BACKEND; side++)
      if (side != side_peer(record->side) || !gap_is_one_message(gap_cause_of(record->node)))
        direction_of(channel, side)->has_gap = direction_of(channel, side)->is_due = true;
    break;
  default:
    break;
  }
}

/* ---- Items from the record itself. Each function returns whether it gave one. ---- */

static bool give_frame(Assembler *assembler, Direction *direction, Item *item) {
  const Record *record = assembler->record;
  start_item(assembler, item, ITEM_FRAME);
  item->framing = record->framing;
  item->frame = ++assembler->frames;
  item->is_pretty = record->is_pretty;
  item->size = record->is_pretty ? json_compact_size(record->frame) : record->frame->size;
  item->value = record->frame;
  item->layout_id = record->layout_id;
  item->value_is_in_source = true;
  item->map = record->map;
  if (record->placeholder.size)
    item->flaw = flaw_of_placeholder(&assembler->scratch, record->frame, record->placeholder);
  else if (record->repeated || record->bad_utf8)
    item->flaw =
        flaw_of_frame(&assembler->scratch, record->frame, record->bad_utf8, record->repeated);
  if (direction)
    stream_note_frame(&direction->stream, record->framing);
  return true;
}

static bool give_bytes(Assembler *assembler, Direction *direction, Item *item) {
  Str bytes = assembler->record->bytes;
  if (assembler->record->kind == RECORD_FRAME) {
    assembler->scratch.size = 0;
    record_add_wire(&assembler->scratch, assembler->record);
    bytes = buf_str(&assembler->scratch);
  }
  if (assembler->giving != GIVE_RECORDS_ONLY) {
    stream_add(&direction->stream, bytes);
    direction->fresh = bytes.size;
    direction->is_due = true;
  }
  start_item(assembler, item, ITEM_RECORD);
  item->text = bytes;
  return assembler->giving != GIVE_MESSAGES;
}

static bool is_for_all(const Record *record) {
  return record->kind == RECORD_EVENT && record->conn.size == 0 &&
         (event_is_ending(record->event) || record->event == EVENT_SIGNAL ||
          record->event == EVENT_GAP);
}

static bool give_event(Assembler *assembler, Item *item) {
  const Record *record = assembler->record;
  Channel *channel = assembler->channel;
  /* Where all traffic is on named connections, they get such an event and the unnamed does not. */
  bool is_passed_on = assembler->others_left && channel->index == 0 && !channel->has_traffic;
  bool is_for_rules = record->event >= EVENT_STALL && record->event <= EVENT_CLOSE && !is_passed_on;
  start_item(assembler, item, is_for_rules ? ITEM_EVENT : ITEM_RECORD);
  item->event = record->kind == RECORD_HEADER ? EVENT_HEADER : record->event;
  item->value = record->node;
  item->value_is_in_source = true;
  item->is_derived = channel->index && record->conn.size == 0;
  if (event_is_last(record->event) && channel->index) {
    channel->has_ended = true;
    free_directions(channel);
  }
  return is_for_rules || record->event == EVENT_NO_MORE ||
         (assembler->giving != GIVE_MESSAGES && !item->is_derived);
}

static bool give_record(Assembler *assembler, Item *item) {
  const Record *record = assembler->record;
  Direction *direction = direction_of(assembler->channel, record->side);
  if (record->kind == RECORD_FRAME && !has_pending(direction))
    return give_frame(assembler, direction, item);
  if (record->kind == RECORD_EVENT || record->kind == RECORD_HEADER)
    return give_event(assembler, item);
  if (direction)
    return give_bytes(assembler, direction, item);
  start_item(assembler, item, record->kind == RECORD_TITLE ? ITEM_NOISE : ITEM_STDERR);
  item->text = record->bytes;
  item->size = record->bytes.size;
  if (record->kind == RECORD_TITLE)
    item->flaw = (Flaw){FLAW_TITLE, "skipped text that is no part of the JSON"};
  return true;
}

/* ---- Feeding ---- */

/* Bytes that are still buffered when something else happens are given before it. */
static void prepare_channel(Assembler *assembler) {
  const Record *record = assembler->record;
  Channel *channel = assembler->channel;
  assembler->is_record_due = record;
  if (!record) {
    flush(&channel->client, assembler->last_flush);
    flush(&channel->backend, assembler->last_flush);
  } else if (record->kind == RECORD_EVENT) {
    flush_for_event(channel, record);
  } else {
    channel->has_traffic |= is_traffic(record);
    flush(direction_of(channel, side_peer(record->side)), FLUSH_PEER);
  }
}

void assembler_add(Assembler *assembler, const Record *record) {
  Channel *unnamed = unnamed_channel(assembler);
  assembler->record = record;
  assembler->named = record->conn.size ? channel_named_by(assembler, record) : unnamed;
  assembler->channel = assembler->named->is_child ? unnamed : assembler->named;
  assembler->others_left = is_for_all(record) ? assembler->channels.count - 1 : 0;
  prepare_channel(assembler);
}

void assembler_end(Assembler *assembler, Ending ending) {
  assembler->record = NULL;
  assembler->named = assembler->channel = unnamed_channel(assembler);
  assembler->others_left = assembler->channels.count - 1;
  assembler->last_flush = ending == ENDING_CUT ? FLUSH_KILLED : FLUSH_END;
  prepare_channel(assembler);
}

static void turn_to_next_channel(Assembler *assembler) {
  Channel *next = assembler->channels.items[assembler->channels.count - assembler->others_left--];
  if (next->is_child || next->has_ended)
    return;
  assembler->named = assembler->channel = next;
  prepare_channel(assembler);
}

StreamStatus assembler_next(Assembler *assembler, Item *item) {
  while (assembler->channel && !assembler->limit) {
    if (assembler->channel->client.is_due || assembler->channel->backend.is_due) {
      StreamStatus status = drain(assembler, SIDE_CLIENT, item);
      if (status != STREAM_WAITS || (status = drain(assembler, SIDE_BACKEND, item)) != STREAM_WAITS)
        return status;
    }
    if (assembler->is_record_due) {
      assembler->is_record_due = false;
      if (give_record(assembler, item))
        return STREAM_GIVES;
    } else if (assembler->others_left) {
      turn_to_next_channel(assembler);
    } else {
      break;
    }
  }
  return assembler->limit ? STREAM_OVER_LIMIT : STREAM_WAITS;
}

bool assembler_all_ended(const Assembler *assembler) {
  VEC_EACH (channel, &assembler->channels)
    if ((*channel)->index ? !(*channel)->has_ended : (*channel)->has_traffic)
      return false;
  return assembler->channels.count > 1;
}

void assembler_free(Assembler *assembler) {
  VEC_EACH (channel, &assembler->channels) {
    free_directions(*channel);
    buf_free(&(*channel)->name);
    free(*channel);
  }
  VEC_FREE(&assembler->channels);
  map_free(&assembler->by_name);
  buf_free(&assembler->scratch);
}
