/* The records that a log's entries have given, until they are taken. Each has its own copy of what
 * it points to, since one entry may give several, and a reply may wait for many later entries. */
#pragma once

#include "base/vec.h"
#include "wire/gap.h"
#include "wire/record.h"
#include "json/scan.h"

typedef struct {
  Record record;
  void *memory;
  size_t size; /* of `memory` */
} QueuedRecord;

/* A zeroed one is empty. */
typedef struct {
  VEC(QueuedRecord) ready;
  size_t taken;
  VEC(QueuedRecord) delayed; /* the latest first */
  size_t delayed_bytes;
  Buf event_text;
  JsonDoc event_doc;
} RecordQueue;

/* `record->node` is the whole of its source, if it has one. Delayed records whose time has come go
 * ahead of it. */
void queue_add(RecordQueue *queue, const Record *record);

/* The same for a record that belongs further on, at its time. */
void queue_delay(RecordQueue *queue, const Record *record);

/* These add an event at the place, time and connection of `place`. A gap is that of its side, or
 * of both if it has none; `detail` may be empty. */
void queue_add_event(RecordQueue *queue, Record place, EventKind event);
void queue_add_gap(RecordQueue *queue, Record place, GapCause cause, Str detail);

/* Makes all delayed records ready. */
void queue_release(RecordQueue *queue);

/* False when none is ready. The record lasts until the next call. */
bool queue_take(RecordQueue *queue, Record *record);

void queue_free(RecordQueue *queue);
