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
struct ConnectionStreams {
  uint32_t index;
  uint32_t restarts; /* earlier connections of the same name */
  Buf name;
  Direction *client, *backend; /* NULL once it has ended */
  bool is_child, has_traffic, was_signalled, has_ended;
};

static ConnectionStreams *add_connection(Assembler *assembler) {
  ConnectionStreams *connection = MEM_NEW(ConnectionStreams);
  connection->client = mem_zeroed(2, sizeof(Direction));
  connection->backend = connection->client + 1;
  connection->index = (uint32_t)assembler->connections.count;
  VEC_PUSH(&assembler->connections, connection);
  return connection;
}

static ConnectionStreams *unnamed_connection(Assembler *assembler) {
  return assembler->connections.count ? assembler->connections.items[0] : add_connection(assembler);
}

static bool is_traffic(const Record *record) {
  return record->kind == RECORD_FRAME || record->http.exchange ||
         (record->kind == RECORD_BYTES && record->side != SIDE_STDERR);
}

/* Traffic on a connection that has ended starts another, which is called "name#2". */
static ConnectionStreams *connection_named_by(Assembler *assembler, const Record *record) {
  Str name = record->conn;
  if (record->is_conn_escaped) {
    assembler->scratch.size = 0;
    char *decoded = buf_reserve(&assembler->scratch, name.size);
    name = (Str){decoded, json_unescape(name, decoded)};
  }
  ConnectionStreams **known = MAP_PUT(&assembler->by_name, name, ConnectionStreams *);
  if (*known && !((*known)->has_ended && is_traffic(record)))
    return *known;
  if (assembler->connections.count > LIMIT_CONNECTIONS)
    assembler->limit = "over the limit of 100,000 connections";
  ConnectionStreams *connection = add_connection(assembler);
  connection->is_child = record->is_child;
  connection->restarts = *known ? (*known)->restarts + 1 : 0;
  buf_add(&connection->name, name);
  if (connection->restarts)
    buf_printf(&connection->name, "#%u", connection->restarts + 1);
  return *known = connection;
}

static Direction *direction_of(ConnectionStreams *connection, Side side) {
  return side == SIDE_CLIENT    ? connection->client
         : side == SIDE_BACKEND ? connection->backend
                                : NULL;
}

static bool has_pending(const Direction *direction) {
  return direction && stream_pending(&direction->stream).size > 0;
}

static void free_directions(ConnectionStreams *connection) {
  for (size_t i = 0; connection->client && i < 2; i++) {
    stream_free(&connection->client[i].stream);
    arena_free(&connection->client[i].arena);
  }
  free(connection->client);
  connection->client = connection->backend = NULL;
}

static void start_item(const Assembler *assembler, Item *item, ItemKind kind) {
  const Record *record = assembler->record;
  *item = (Item){.kind = kind,
                 .side = record->side,
                 .connection = assembler->named->index,
                 .conn = buf_str(&assembler->named->name),
                 .is_child = assembler->named->is_child,
                 .time = record->time,
                 .http = record->http,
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
  Direction *direction = direction_of(assembler->connection, side);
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
static void flush_for_event(ConnectionStreams *connection, const Record *record) {
  int64_t code = -1;
  switch (record->event) {
  case EVENT_SIGNAL:
    connection->was_signalled = true;
    break;
  case EVENT_EOF:
    if (record->side == SIDE_CLIENT)
      flush(connection->client, connection->was_signalled ? FLUSH_KILLED : FLUSH_END);
    break;
  case EVENT_BROKEN:
    flush(direction_of(connection, record->side), FLUSH_KILLED);
    break;
  case EVENT_EXIT:
  case EVENT_KILLED:
    json_int64(json_member(record->node, "code"), &code);
    flush(connection->client, FLUSH_KILLED);
    flush(connection->backend,
          code == 0 && !connection->was_signalled ? FLUSH_EXITED : FLUSH_KILLED);
    break;
  case EVENT_CLOSE:
  case EVENT_NO_MORE:
    flush(connection->client, FLUSH_END);
    flush(connection->backend, FLUSH_END);
    break;
  case EVENT_GAP:
    for (Side side = SIDE_CLIENT; side <= SIDE_BACKEND; side++)
      if (side != side_peer(record->side) || !gap_is_one_message(gap_cause_of(record->node)))
        direction_of(connection, side)->has_gap = direction_of(connection, side)->is_due = true;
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
  item->value_is_in_source = !record->is_decoded;
  item->map = record->map;
  if (record->placeholder.size)
    item->flaw = flaw_of_placeholder(&assembler->scratch, record->frame, record->placeholder);
  else if (record->repeated || record->bad_utf8)
    item->flaw =
        flaw_of_frame(&assembler->scratch, record->frame, record->bad_utf8, record->repeated);
  if (direction)
    stream_note_frame(&direction->stream, record->framing);
  assembler->may_give = false;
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

/* A body is whole as it is, so it needs no stream. */
static bool give_broken_body(Assembler *assembler, Item *item) {
  start_item(assembler, item, ITEM_NOISE);
  item->text = assembler->record->bytes;
  item->size = item->text.size;
  item->flaw = flaw_of_body(&assembler->scratch, item->text);
  return true;
}

static bool is_for_all(const Record *record) {
  return record->kind == RECORD_EVENT && record->conn.size == 0 &&
         (event_is_ending(record->event) || record->event == EVENT_SIGNAL ||
          record->event == EVENT_GAP);
}

/* Where all traffic is on named connections, they get such an event and the unnamed does not. */
static bool is_passed_on(const Assembler *assembler) {
  return assembler->others_left && assembler->connection->index == 0 &&
         !assembler->connection->has_traffic;
}

static bool give_event(Assembler *assembler, Item *item) {
  const Record *record = assembler->record;
  ConnectionStreams *connection = assembler->connection;
  bool is_for_rules =
      record->event >= EVENT_REQUEST ||
      (record->event >= EVENT_STALL && record->event <= EVENT_CLOSE && !is_passed_on(assembler));
  start_item(assembler, item, is_for_rules ? ITEM_EVENT : ITEM_RECORD);
  item->event = record->kind == RECORD_HEADER ? EVENT_HEADER : record->event;
  item->value = record->node;
  item->value_is_in_source = true;
  item->map = record->http.exchange ? record->map : NULL;
  if (record->hides_messages)
    item->flaw = (Flaw){FLAW_GAP, "the input lacks this body, or its end", .lost_frame = true};
  if (record->mixes_sessions)
    item->flaw = (Flaw){FLAW_GAP,
                        "another session has the same id, as when ids are redacted, so from here "
                        "on each message is checked only by itself",
                        .lost_frame = true, .starts_overlap = true};
  item->is_derived = connection->index && record->conn.size == 0;
  if (event_is_last(record->event) && connection->index) {
    connection->has_ended = true;
    free_directions(connection);
  }
  return is_for_rules || record->event == EVENT_NO_MORE ||
         (assembler->giving != GIVE_MESSAGES && !item->is_derived);
}

static bool give_record(Assembler *assembler, Item *item) {
  const Record *record = assembler->record;
  Direction *direction = direction_of(assembler->connection, record->side);
  if (record->kind == RECORD_FRAME && !has_pending(direction))
    return give_frame(assembler, direction, item);
  if (record->kind == RECORD_EVENT || record->kind == RECORD_HEADER)
    return give_event(assembler, item);
  if (record->http.exchange)
    return give_broken_body(assembler, item);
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
static void prepare_connection(Assembler *assembler) {
  const Record *record = assembler->record;
  ConnectionStreams *connection = assembler->connection;
  assembler->is_record_due = record;
  assembler->may_give = true;
  if (!record) {
    flush(connection->client, assembler->last_flush);
    flush(connection->backend, assembler->last_flush);
  } else if (record->kind == RECORD_EVENT) {
    if (!connection->has_ended && !is_passed_on(assembler))
      flush_for_event(connection, record);
  } else {
    connection->has_traffic |= is_traffic(record);
    flush(direction_of(connection, side_peer(record->side)), FLUSH_PEER);
  }
}

void assembler_add(Assembler *assembler, const Record *record) {
  ConnectionStreams *unnamed = unnamed_connection(assembler);
  assembler->record = record;
  assembler->named = record->conn.size ? connection_named_by(assembler, record) : unnamed;
  assembler->connection = assembler->named->is_child ? unnamed : assembler->named;
  assembler->others_left = is_for_all(record) ? assembler->connections.count - 1 : 0;
  prepare_connection(assembler);
}

void assembler_end(Assembler *assembler, Ending ending) {
  assembler->record = NULL;
  assembler->named = assembler->connection = unnamed_connection(assembler);
  assembler->others_left = assembler->connections.count - 1;
  assembler->last_flush = ending == ENDING_CUT ? FLUSH_KILLED : FLUSH_END;
  prepare_connection(assembler);
}

static void turn_to_next_connection(Assembler *assembler) {
  ConnectionStreams *next =
      assembler->connections.items[assembler->connections.count - assembler->others_left--];
  if (next->is_child || next->has_ended)
    return;
  assembler->named = assembler->connection = next;
  prepare_connection(assembler);
}

StreamStatus assembler_give(Assembler *assembler, Item *item) {
  while (!assembler->limit) {
    const ConnectionStreams *connection = assembler->connection;
    if (!connection->has_ended && (connection->client->is_due || connection->backend->is_due)) {
      StreamStatus status = drain(assembler, SIDE_CLIENT, item);
      if (status != STREAM_WAITS || (status = drain(assembler, SIDE_BACKEND, item)) != STREAM_WAITS)
        return status;
    }
    if (assembler->is_record_due) {
      assembler->is_record_due = false;
      if (give_record(assembler, item))
        return STREAM_GIVES;
    } else if (assembler->others_left) {
      turn_to_next_connection(assembler);
    } else {
      break;
    }
  }
  return assembler->limit ? STREAM_OVER_LIMIT : STREAM_WAITS;
}

bool assembler_all_ended(const Assembler *assembler) {
  VEC_EACH (connection, &assembler->connections)
    if ((*connection)->index ? !(*connection)->has_ended : (*connection)->has_traffic)
      return false;
  return assembler->connections.count > 1;
}

void assembler_free(Assembler *assembler) {
  VEC_EACH (connection, &assembler->connections) {
    free_directions(*connection);
    buf_free(&(*connection)->name);
    free(*connection);
  }
  VEC_FREE(&assembler->connections);
  map_free(&assembler->by_name);
  buf_free(&assembler->scratch);
}
