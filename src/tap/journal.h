/* The queue from the tap to the recorder process: all that has been read and is not yet in a trace.
 *
 * It lives in memory that the two processes share, so an entry is safe from the moment it is added,
 * whatever then happens to the tap. Adding costs a lock and a copy, and seldom a system call. Only
 * the tap's threads take the lock, so a tap that is killed while it holds it blocks nobody. One
 * journal serves all the traces of a tap, and its order is their order. */
#pragma once

#include <pthread.h>

#include "write/writer.h"

typedef enum { ENTRY_BEGIN, ENTRY_BYTES, ENTRY_HTTP, ENTRY_EVENT } JournalEntryKind;

typedef struct {
  JournalEntryKind kind;
  int trace;    /* a small number, free for another trace once this one has its ending */
  int64_t time; /* from clock_now */
  union {
    TapEvent event; /* for bytes, only its `side` counts */
    HttpPart part;
  };
  size_t size; /* of the bytes that follow */
} JournalEntry;

typedef enum {
  JOURNAL_OPEN,
  JOURNAL_CLOSED,    /* the tap has added its last entry */
  JOURNAL_FINISHED,  /* and the recorder has written them all */
  JOURNAL_ABANDONED, /* recording has failed, and the user has been warned */
} JournalState;

typedef struct JournalMemory JournalMemory;

/* Each process has its own copy of this. */
typedef struct {
  JournalMemory *memory; /* NULL when there is no journal: the tap's calls then do nothing */
  int socket;            /* to the other process; the tap sends a byte to wake the recorder */
  pthread_mutex_t lock;
  unsigned page; /* the one that the tap is filling, or that the recorder is reading */
  size_t offset; /* how far into it */
} Journal;

/* Call it before the fork, and set `socket` after it. On false, errno has the cause. */
bool journal_init(Journal *journal);

JournalState journal_state(const Journal *journal);

/* Changes whenever the recorder takes an entry. */
unsigned journal_progress(const Journal *journal);

/* ---- For the tap. */

/* Where the entries of one trace go. */
typedef struct {
  Journal *journal;
  int trace; /* -1 when the conversation is not recorded */
} TraceLog;

/* These do nothing unless the journal is open. Bytes and HTTP's parts wait while 32 MiB are
 * unwritten; the others never wait. */
void journal_add_begin(TraceLog log);
void journal_add_bytes(TraceLog log, Side side, Str bytes);
void journal_add_http(TraceLog log, HttpPart part, Str bytes);
void journal_add_event(TraceLog log, TapEvent event);

/* Asks the recorder to write what is left and exit. Safe in a signal handler. */
void journal_close(Journal *journal);

/* Stops recording, frees those who wait for room, and warns with `cause`. Does nothing when the
 * journal is finished or abandoned already. */
void journal_abandon(Journal *journal, const char *cause);

/* ---- For the recorder. */

/* Sleeps until there is an entry, unless `has_work`. Then lets entries gather for `delay`
 * microseconds, or until a page is full or a trace begins or ends. Returns false, at once, when no
 * more will come: the journal is closed or abandoned, or the tap is gone. */
bool journal_wait(Journal *journal, bool has_work, int64_t delay);

/* The next entry, which lasts until the next call, or NULL. */
const JournalEntry *journal_next(Journal *journal);

/* Call this before exiting, or the tap reports that the recorder has died. `problem` is NULL, or
 * the cause to warn with. */
void journal_finish(Journal *journal, const char *problem);

static inline Str journal_entry_bytes(const JournalEntry *entry) {
  return (Str){(const char *)(entry + 1), entry->size};
}
