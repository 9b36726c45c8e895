#include "tap/journal.h"

#include <stdalign.h>
#include <stdlib.h>

#include "base/clock.h"

#ifdef HAVE_PTHREAD_CONDATTR_SETCLOCK
#define WAIT_CLOCK CLOCK_MONOTONIC
#else
#define WAIT_CLOCK CLOCK_REALTIME
#endif

/* Four whole reads, with their entries. */
#define PAGE_BYTES (4 * (JOURNAL_READ_BYTES + sizeof(JournalEntry)))

struct JournalPage {
  JournalPage *next;
  size_t size;
  alignas(JournalEntry) char entries[PAGE_BYTES];
};

static size_t entry_span(size_t size) {
  size_t unit = alignof(JournalEntry);
  return sizeof(JournalEntry) + (size + unit - 1) / unit * unit;
}

static void free_pages(JournalPage *page) {
  while (page) {
    JournalPage *next = page->next;
    free(page);
    page = next;
  }
}

void journal_init(Journal *journal) {
  *journal = (Journal){.start = clock_now(), .wake_at = SIZE_MAX};
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
#ifdef HAVE_PTHREAD_CONDATTR_SETCLOCK
  pthread_condattr_setclock(&attributes, WAIT_CLOCK);
#endif
  pthread_mutex_init(&journal->lock, NULL);
  pthread_cond_init(&journal->filled, &attributes);
  pthread_cond_init(&journal->emptied, NULL);
  pthread_condattr_destroy(&attributes);
}

void journal_free(Journal *journal) {
  free_pages(journal->first);
  free(journal->spare);
  pthread_cond_destroy(&journal->emptied);
  pthread_cond_destroy(&journal->filled);
  pthread_mutex_destroy(&journal->lock);
}

/* NULL for lack of memory. This runs on the relays' threads, which must outlive that. */
static JournalPage *page_with_room(Journal *journal, size_t span) {
  if (journal->last && journal->last->size + span <= PAGE_BYTES)
    return journal->last;
  JournalPage *page = journal->spare ? journal->spare : malloc(sizeof *page);
  if (!page)
    return NULL;
  journal->spare = NULL;
  page->next = NULL;
  page->size = 0;
  *(journal->last ? &journal->last->next : &journal->first) = page;
  journal->last = page;
  return page;
}

static void append(Journal *journal, TapEvent event, Str bytes) {
  if (journal->state != JOURNAL_OPEN)
    return;
  size_t span = entry_span(bytes.size);
  JournalPage *page = page_with_room(journal, span);
  if (page) {
    /* The clock is read under the lock, so that time never runs backwards in the trace. */
    JournalEntry *entry = (JournalEntry *)(page->entries + page->size);
    *entry = (JournalEntry){clock_now() - journal->start, event, bytes.size};
    if (bytes.size)
      memcpy(entry + 1, bytes.data, bytes.size);
    page->size += span;
    journal->backlog += span;
  }
  if (!page || tap_event_is_ending(event))
    journal->state = page ? JOURNAL_ENDED : JOURNAL_STARVED;
  if (journal->backlog >= journal->wake_at || journal->state != JOURNAL_OPEN) {
    journal->wake_at = SIZE_MAX;
    pthread_cond_signal(&journal->filled);
  }
}

void journal_add_bytes(Journal *journal, Side side, Str bytes) {
  pthread_mutex_lock(&journal->lock);
  while (journal->backlog >= JOURNAL_BACKLOG_BYTES && !journal->is_unbounded)
    pthread_cond_wait(&journal->emptied, &journal->lock);
  append(journal, (TapEvent){.side = side}, bytes);
  pthread_mutex_unlock(&journal->lock);
}

void journal_add_event(Journal *journal, TapEvent event) {
  pthread_mutex_lock(&journal->lock);
  append(journal, event, (Str){0});
  pthread_mutex_unlock(&journal->lock);
}

void journal_lift_bound(Journal *journal) {
  pthread_mutex_lock(&journal->lock);
  journal->is_unbounded = true;
  pthread_cond_broadcast(&journal->emptied);
  pthread_mutex_unlock(&journal->lock);
}

/* Waits for a backlog of `bytes`, but not beyond `deadline` where there is one. */
static void await(Journal *journal, size_t bytes, const struct timespec *deadline) {
  int error = 0;
  while (journal->backlog < bytes && journal->state == JOURNAL_OPEN && !error) {
    journal->wake_at = bytes;
    error = deadline ? pthread_cond_timedwait(&journal->filled, &journal->lock, deadline)
                     : pthread_cond_wait(&journal->filled, &journal->lock);
  }
  journal->wake_at = SIZE_MAX;
}

JournalBatch journal_take(Journal *journal, bool is_due, int64_t gather) {
  pthread_mutex_lock(&journal->lock);
  if (!is_due)
    await(journal, 1, NULL);
  struct timespec deadline = clock_deadline(WAIT_CLOCK, gather);
  await(journal, PAGE_BYTES - JOURNAL_READ_BYTES, &deadline);
  JournalBatch batch = {journal->first, 0, clock_now() - journal->start, journal->state};
  journal->first = journal->last = NULL;
  pthread_mutex_unlock(&journal->lock);
  return batch;
}

static void give_back(Journal *journal, JournalPage *page) {
  pthread_mutex_lock(&journal->lock);
  journal->backlog -= page->size;
  JournalPage *surplus = journal->spare;
  journal->spare = page;
  pthread_cond_broadcast(&journal->emptied);
  pthread_mutex_unlock(&journal->lock);
  free(surplus);
}

const JournalEntry *journal_next(Journal *journal, JournalBatch *batch) {
  JournalPage *page = batch->pages;
  if (page && batch->offset == page->size) {
    batch->pages = page->next;
    batch->offset = 0;
    give_back(journal, page);
  }
  if (!batch->pages)
    return NULL;
  const JournalEntry *entry = (const JournalEntry *)(batch->pages->entries + batch->offset);
  batch->offset += entry_span(entry->size);
  return entry;
}

void journal_abandon(Journal *journal, JournalBatch *batch) {
  free_pages(batch->pages);
  batch->pages = NULL;
  pthread_mutex_lock(&journal->lock);
  journal->state = JOURNAL_ABANDONED;
  free_pages(journal->first);
  journal->first = journal->last = NULL;
  journal->backlog = 0;
  pthread_cond_broadcast(&journal->emptied);
  pthread_mutex_unlock(&journal->lock);
}
