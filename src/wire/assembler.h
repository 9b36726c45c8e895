/* Turns records into items. It is fed one record at a time, by a reader or by a program that talks
 * to a live peer, so both get the same items from the same bytes.
 *
 * A record that holds a whole frame becomes one item. The bytes of text and base64 records go
 * through the stream of their connection and direction, which may give any number of items, then
 * or later. The assembler also numbers the frames and the connections. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "wire/record.h"
#include "wire/stream.h"

typedef enum {
  GIVE_MESSAGES,     /* what rules see */
  GIVE_ALL,          /* also an ITEM_RECORD for each record that is no item by itself */
  GIVE_RECORDS_ONLY, /* one item for each record: bytes are not cut into messages */
} Giving;

typedef struct ConnectionStreams ConnectionStreams;

/* Start with a zeroed one, and set `giving` if need be. */
typedef struct {
  Giving giving;
  const char *limit; /* which one was passed, after STREAM_OVER_LIMIT */
  uint64_t frames;
  VEC(ConnectionStreams *) connections; /* by Item.connection */
  Map by_name;                          /* the latest ConnectionStreams * of each name */

  const Record *record;     /* NULL once the input has ended */
  bool may_give;            /* false when it is known that the record has given all that it will */
  bool is_record_due;       /* it has not been given yet */
  ConnectionStreams *named; /* the connection that the record names */
  ConnectionStreams
      *connection;    /* the one whose streams it uses: the same, unless the record is a child's */
  size_t others_left; /* connections that have yet to hear of an event for all, or of the end */
  FlushReason last_flush;
  Buf scratch;
} Assembler;

/* The record must last until assembler_next has nothing more to give. Call that after each one. */
void assembler_add(Assembler *assembler, const Record *record);

/* Says that no more records will come, so that unfinished messages are given as they are. */
void assembler_end(Assembler *assembler, Ending ending);

StreamStatus assembler_give(Assembler *assembler, Item *item);

/* The item lasts until the next call, and its `conn` until the assembler is freed. */
static inline StreamStatus assembler_next(Assembler *assembler, Item *item) {
  return assembler->may_give ? assembler_give(assembler, item) : STREAM_WAITS;
}

/* Whether there are named connections, and each connection that had traffic has had its end. */
bool assembler_all_ended(const Assembler *assembler);

void assembler_free(Assembler *assembler);
