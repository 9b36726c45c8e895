/* Makes items of records. A frame record is an item as it stands; text and base64 records go
 * through their direction's stream, and give any number. */
#pragma once

#include "read/container.h"
#include "read/records.h"
#include "wire/stream.h"

typedef struct {
  Stream stream;
  FlushReason flush; /* to be applied before the current record is dealt with */
  size_t fresh;      /* how many of the last pending bytes came with the current record */
  Item earlier;      /* the place of the pending bytes before those */
  Arena arena;       /* holds `earlier` */
  bool is_due;       /* the stream may have something to give */
  bool has_gap;      /* to be told */
} Direction;

/* Start with only `records` set. */
typedef struct {
  Records *records;
  Record record;
  bool is_record_due; /* what it pressed out of the streams comes first */
  Direction client, backend;
  uint64_t frames;
  bool was_signalled;
  bool is_at_end;
  Buf scratch;
} Items;

/* As reader_next. */
ReadStatus items_next(Items *items, Item *item, Failure *failure);

/* Closes the records too. */
void items_close(Items *items);
