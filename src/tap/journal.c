/* The memory is a pool of pages, linked into a list. The tap appends to the last page and the
 * recorder frees the first. The tap always takes the lowest free page, so while the recorder keeps
 * up, only two or three are ever touched. */
#include "tap/journal.h"

#include <errno.h>
#include <poll.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/mem.h"
#include "tap/warn.h"

enum {
  PAGE_BYTES = 256 << 10,
  TRAFFIC_PAGES = 128,       /* 32 MiB */
  PAGES = TRAFFIC_PAGES + 4, /* the rest is for events, which must not wait */
  NO_PAGE = PAGES,
  ROOM_POLL_MS = 2,
};

/* The bytes that wake the recorder. */
enum { WAKE_FROM_IDLE = 'i', WAKE_TO_WRITE = 'w' };

typedef struct {
  atomic_bool is_used;
  atomic_uint size; /* raised only once an entry is complete, so half of one is never read */
  atomic_uint next; /* set only once `size` is final */
} PageHeader;

struct JournalMemory {
  _Atomic JournalState state;
  atomic_bool is_recorder_idle;
  atomic_uint progress;
  PageHeader headers[PAGES];
  alignas(JournalEntry) char pages[PAGES][PAGE_BYTES];
};

static size_t entry_span(size_t size) {
  size_t unit = alignof(JournalEntry);
  return sizeof(JournalEntry) + (size + unit - 1) / unit * unit;
}

static void claim_page(PageHeader *header) {
  header->is_used = true;
  header->size = 0;
  header->next = NO_PAGE;
}

bool journal_init(Journal *journal) {
  *journal = (Journal){.socket = -1, .lock = PTHREAD_MUTEX_INITIALIZER};
  JournalMemory *memory =
      mmap(NULL, sizeof *memory, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    return false;
  claim_page(&memory->headers[0]);
  journal->memory = memory;
  return true;
}

JournalState journal_state(const Journal *journal) {
  return journal->memory ? journal->memory->state : JOURNAL_ABANDONED;
}

unsigned journal_progress(const Journal *journal) {
  return journal->memory ? journal->memory->progress : 0;
}

/* If the socket is full, the recorder has enough to wake it. */
static void wake_recorder(const Journal *journal, char reason) {
  send(journal->socket, &reason, 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

/* Makes room for an entry and at least one byte, in one of the first `page_count` pages. */
static bool make_room(Journal *journal, unsigned page_count) {
  if (journal->page < page_count && journal->offset + entry_span(1) <= PAGE_BYTES)
    return true;
  PageHeader *headers = journal->memory->headers;
  unsigned page = 0;
  while (page < page_count && headers[page].is_used)
    page++;
  if (page == page_count)
    return false;
  claim_page(&headers[page]);
  headers[journal->page].next = page;
  journal->page = page;
  journal->offset = 0;
  wake_recorder(journal, WAKE_TO_WRITE);
  return true;
}

/* Adds the entry with as many of `bytes` as its page holds, and takes those off the front. Returns
 * false when there is no room. */
static bool append(Journal *journal, JournalEntry entry, Str *bytes) {
  JournalMemory *memory = journal->memory;
  pthread_mutex_lock(&journal->lock);
  bool is_traffic = entry.kind == ENTRY_BYTES || entry.kind == ENTRY_HTTP;
  bool has_room = make_room(journal, is_traffic ? TRAFFIC_PAGES : PAGES);
  if (has_room) {
    /* The clock is read under the lock, so that time never runs backwards in a trace. */
    entry.time = clock_now();
    entry.size = MIN_OF(bytes->size, PAGE_BYTES - journal->offset - sizeof entry);
    if (entry.kind == ENTRY_HTTP)
      entry.part.has_more = entry.size < bytes->size;
    char *place = memory->pages[journal->page] + journal->offset;
    memcpy(place, &entry, sizeof entry);
    memcpy(place + sizeof entry, bytes->data, entry.size);
    *bytes = str_after(*bytes, entry.size);
    journal->offset += entry_span(entry.size);
    memory->headers[journal->page].size = (unsigned)journal->offset;
  }
  pthread_mutex_unlock(&journal->lock);
  if (memory->is_recorder_idle && atomic_exchange(&memory->is_recorder_idle, false))
    wake_recorder(journal, WAKE_FROM_IDLE);
  return has_room;
}

static bool is_recorded(TraceLog log) {
  return log.trace >= 0 && journal_state(log.journal) == JOURNAL_OPEN;
}

static void add_traffic(TraceLog log, JournalEntry entry, Str bytes) {
  for (bool is_added = false; !is_added && is_recorded(log);) {
    if (append(log.journal, entry, &bytes))
      is_added = !bytes.size;
    else
      poll(NULL, 0, ROOM_POLL_MS);
  }
}

void journal_add_bytes(TraceLog log, Side side, Str bytes) {
  add_traffic(log, (JournalEntry){ENTRY_BYTES, log.trace, .event.side = side}, bytes);
}

void journal_add_http(TraceLog log, HttpPart part, Str bytes) {
  add_traffic(log, (JournalEntry){ENTRY_HTTP, log.trace, .part = part},
              bytes.size ? bytes : STR(""));
}

static void add_without_waiting(TraceLog log, JournalEntryKind kind, TapEvent event) {
  if (!is_recorded(log))
    return;
  Str nothing = STR("");
  if (!append(log.journal, (JournalEntry){kind, log.trace, .event = event}, &nothing))
    journal_abandon(log.journal, "too much is waiting for the disk");
  else if (kind == ENTRY_BEGIN || tap_event_is_ending(event))
    wake_recorder(log.journal, WAKE_TO_WRITE);
}

void journal_add_begin(TraceLog log) {
  add_without_waiting(log, ENTRY_BEGIN, (TapEvent){0});
}

void journal_add_event(TraceLog log, TapEvent event) {
  add_without_waiting(log, ENTRY_EVENT, event);
}

static bool change_state(Journal *journal, JournalState from, JournalState to) {
  return journal->memory && atomic_compare_exchange_strong(&journal->memory->state, &from, to);
}

void journal_close(Journal *journal) {
  if (change_state(journal, JOURNAL_OPEN, JOURNAL_CLOSED))
    wake_recorder(journal, WAKE_TO_WRITE);
}

static bool mark_abandoned(Journal *journal, const char *cause) {
  bool is_first = change_state(journal, JOURNAL_OPEN, JOURNAL_ABANDONED) ||
                  change_state(journal, JOURNAL_CLOSED, JOURNAL_ABANDONED);
  if (is_first)
    tap_say("warning: %s; the rest is not recorded", cause);
  return is_first;
}

void journal_abandon(Journal *journal, const char *cause) {
  if (mark_abandoned(journal, cause))
    wake_recorder(journal, WAKE_TO_WRITE);
}

void journal_finish(Journal *journal, const char *problem) {
  if (problem)
    mark_abandoned(journal, problem);
  else
    change_state(journal, JOURNAL_CLOSED, JOURNAL_FINISHED);
}

static bool has_entry(Journal *journal) {
  for (;;) {
    PageHeader *header = &journal->memory->headers[journal->page];
    unsigned next = header->next; /* before `size`, which may still grow until this is set */
    if (journal->offset < header->size)
      return true;
    if (next == NO_PAGE)
      return false;
    header->is_used = false;
    journal->page = next;
    journal->offset = 0;
  }
}

const JournalEntry *journal_next(Journal *journal) {
  if (!has_entry(journal))
    return NULL;
  JournalMemory *memory = journal->memory;
  const JournalEntry *entry = (JournalEntry *)(memory->pages[journal->page] + journal->offset);
  journal->offset += entry_span(entry->size);
  memory->progress++;
  return entry;
}

typedef enum { SLEEP_GO_ON, SLEEP_WRITE_NOW, SLEEP_TAP_GONE } SleepResult;

static SleepResult sleep_on_socket(const Journal *journal, int timeout_ms) {
  if (poll(&(struct pollfd){.fd = journal->socket, .events = POLLIN}, 1, timeout_ms) <= 0)
    return SLEEP_GO_ON;
  char reasons[512];
  ssize_t count = recv(journal->socket, reasons, sizeof reasons, 0);
  if (count <= 0)
    return count < 0 && errno == EINTR ? SLEEP_GO_ON : SLEEP_TAP_GONE;
  return memchr(reasons, WAKE_TO_WRITE, (size_t)count) ? SLEEP_WRITE_NOW : SLEEP_GO_ON;
}

bool journal_wait(Journal *journal, bool has_work, int64_t delay) {
  SleepResult result = SLEEP_GO_ON;
  if (!has_work) {
    /* The flag is set before the last look, so an entry is either seen or followed by a byte. */
    journal->memory->is_recorder_idle = true;
    if (!has_entry(journal))
      result = sleep_on_socket(journal, -1);
    journal->memory->is_recorder_idle = false;
  }
  if (result == SLEEP_GO_ON)
    result = sleep_on_socket(journal, (int)(delay / MILLISECONDS(1)));
  return result != SLEEP_TAP_GONE && journal_state(journal) == JOURNAL_OPEN;
}
