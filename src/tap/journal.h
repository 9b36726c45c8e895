/* What has been read and not yet written to the trace: a queue from the relays to the recorder.
 * Its order is the trace's order. Adding costs a lock and a copy, and seldom wakes anyone. */
#pragma once

#include <pthread.h>

#include "base/limits.h"
#include "write/writer.h"

#define JOURNAL_READ_BYTES ((size_t)64 << 10) /* the most that one entry may hold */
#define JOURNAL_BACKLOG_BYTES (32 * MIB)      /* from here on, senders wait for the disk */

typedef struct {
  int64_t time;
  TapEvent event; /* for bytes, only its `side` counts */
  size_t size;    /* of the bytes that follow; 0 for an event */
} JournalEntry;

typedef struct JournalPage JournalPage;

typedef enum {
  JOURNAL_OPEN,
  JOURNAL_ENDED,     /* an ending is the last entry */
  JOURNAL_STARVED,   /* an entry was lost for lack of memory */
  JOURNAL_ABANDONED, /* nobody reads it any more */
} JournalState;

typedef struct {
  pthread_mutex_t lock;
  pthread_cond_t filled, emptied;
  int64_t start;
  JournalState state;
  JournalPage *first, *last, *spare;
  size_t backlog; /* bytes in pages, those that the recorder has taken included */
  size_t wake_at; /* the backlog that the recorder is waiting for */
  bool is_unbounded;
} Journal;

/* What the recorder takes at once: all that was added up to `time`. */
typedef struct {
  JournalPage *pages;
  size_t offset;
  int64_t time;
  JournalState state;
} JournalBatch;

void journal_init(Journal *journal);
void journal_free(Journal *journal);

/* Both do nothing unless the journal is open. Bytes wait for room; events never do. */
void journal_add_bytes(Journal *journal, Side side, Str bytes);
void journal_add_event(Journal *journal, TapEvent event);

/* Bytes no longer wait for room: for the last few, when the disk may never answer. */
void journal_lift_bound(Journal *journal);

/* Waits for an entry, unless `is_due`, and then `gather` microseconds or for a page's worth. */
JournalBatch journal_take(Journal *journal, bool is_due, int64_t gather);

/* The batch's next entry, which lasts until the next call, or NULL. */
const JournalEntry *journal_next(Journal *journal, JournalBatch *batch);

/* Drops what is left of `batch`, all that waits and all that is yet to come. */
void journal_abandon(Journal *journal, JournalBatch *batch);

static inline Str journal_entry_bytes(const JournalEntry *entry) {
  return (Str){(const char *)(entry + 1), entry->size};
}
