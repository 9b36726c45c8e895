#include "log/queue.h"

#include "base/limits.h"
#include "json/escape.h"

/* Past these, the earliest delayed record is given early, so that memory stays flat. */
enum { MOST_DELAYED = 4096 };
#define MOST_DELAYED_BYTES (32 * MIB)

static Str copy_text(char **space, Str text) {
  Str copy = {*space, text.size};
  if (text.size)
    memcpy(*space, text.data, text.size);
  *space += text.size;
  return copy;
}

static QueuedRecord copy_record(const Record *record) {
  size_t map_size = record->map ? sizeof(SourceMap) + record->map->count * sizeof(SourcePart) : 0;
  size_t node_size = record->node ? json_clone_size(record->node) : 0;
  size_t size = map_size + node_size + record->conn.size + record->bytes.size;
  QueuedRecord queued = {*record, mem_alloc(size + 1), size};
  Record *copy = &queued.record;
  char *space = queued.memory;
  if (record->map) {
    SourceMap *map = queued.memory;
    *map = (SourceMap){memcpy(map + 1, record->map->parts, map_size - sizeof *map),
                       record->map->count};
    copy->map = map;
  }
  if (record->node) {
    copy->node = json_clone(record->node, space + map_size);
    copy->source = json_text(copy->node);
    copy->frame = record->frame ? copy->node : NULL;
    copy->repeated = record->repeated ? copy->node + (record->repeated - record->node) : NULL;
  }
  space += map_size + node_size;
  copy->conn = copy_text(&space, record->conn);
  copy->bytes = copy_text(&space, record->bytes);
  return queued;
}

static void release_earliest(RecordQueue *queue) {
  QueuedRecord earliest = queue->delayed.items[--queue->delayed.count];
  queue->delayed_bytes -= earliest.size;
  VEC_PUSH(&queue->ready, earliest);
}

/* Within one tick of the clock, a side's notices most likely came before its reply, and what the
 * other side says came after. */
static bool is_due(const Record *delayed, const Record *next) {
  return delayed->time < next->time || (delayed->time == next->time && delayed->side != next->side);
}

void queue_add(RecordQueue *queue, const Record *record) {
  while (queue->delayed.count &&
         is_due(&queue->delayed.items[queue->delayed.count - 1].record, record))
    release_earliest(queue);
  VEC_PUSH(&queue->ready, copy_record(record));
}

void queue_delay(RecordQueue *queue, const Record *record) {
  QueuedRecord queued = copy_record(record);
  VEC_PUSH(&queue->delayed, queued);
  QueuedRecord *place = &queue->delayed.items[queue->delayed.count - 1];
  for (; place > queue->delayed.items && place[-1].record.time <= record->time; place--)
    place[0] = place[-1];
  *place = queued;
  queue->delayed_bytes += queued.size;
  while (queue->delayed.count > MOST_DELAYED || queue->delayed_bytes > MOST_DELAYED_BYTES)
    release_earliest(queue);
}

static void start_event(RecordQueue *queue, EventKind event) {
  queue->event_text.size = 0;
  buf_printf(&queue->event_text, "{\"event\":\"%s\"", event_name(event));
}

static void finish_event(RecordQueue *queue, Record place, EventKind event) {
  Buf *json = &queue->event_text;
  buf_add_char(json, '}');
  json_scan(&queue->event_doc, buf_str(json));
  queue_add(queue, &(Record){.kind = RECORD_EVENT,
                             .event = event,
                             .side = place.side,
                             .conn = place.conn,
                             .time = place.time,
                             .node = queue->event_doc.nodes,
                             .start = place.start});
}

void queue_add_event(RecordQueue *queue, Record place, EventKind event) {
  start_event(queue, event);
  finish_event(queue, place, event);
}

void queue_add_gap(RecordQueue *queue, Record place, GapCause cause, Str detail) {
  Buf *json = &queue->event_text;
  start_event(queue, EVENT_GAP);
  buf_printf(json, ",\"cause\":\"%s\"", gap_cause_name(cause));
  if (place.side)
    buf_printf(json, ",\"direction\":\"%s\"", side_name(place.side));
  if (detail.size) {
    buf_add(json, STR(",\"detail\":"));
    json_add_string(json, detail);
  }
  finish_event(queue, place, EVENT_GAP);
}

void queue_release(RecordQueue *queue) {
  while (queue->delayed.count)
    release_earliest(queue);
}

static void drop_ready(RecordQueue *queue) {
  VEC_EACH (queued, &queue->ready)
    free(queued->memory);
  queue->ready.count = queue->taken = 0;
}

bool queue_take(RecordQueue *queue, Record *record) {
  if (queue->taken == queue->ready.count) {
    drop_ready(queue);
    return false;
  }
  *record = queue->ready.items[queue->taken++].record;
  return true;
}

void queue_free(RecordQueue *queue) {
  queue_release(queue);
  drop_ready(queue);
  VEC_FREE(&queue->ready);
  VEC_FREE(&queue->delayed);
  buf_free(&queue->event_text);
  json_doc_free(&queue->event_doc);
}
