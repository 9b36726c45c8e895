#include "html/observer.h"

#include "base/limits.h"
#include "secrets/secrets.h"
#include "json/compact.h"
#include "json/escape.h"

/* Stderr is buffered until another kind of item comes, or until there is this much of it. */
#define WAITING_STDERR_BYTES (MIB / 4)

typedef struct {
  size_t end; /* of its bytes, within what is waiting */
  int64_t time;
  Location start;
} StderrRecord;

/* One connection's stderr that is not yet in the spool. Records divide stderr anywhere, even within
 * a secret, so it is joined up before masking. */
typedef struct {
  Buf text;
  VEC(StderrRecord) records;
  size_t whole_lines_size;
  bool is_in_key; /* see secrets_mask_line */
} PendingStderr;

typedef struct {
  Spool spool;
  Buf text;
  VEC(PendingStderr) pending; /* by connection */
  uint32_t last_connection;   /* only this one can have whole lines pending */
} RowCollector;

static Location start_of(const Item *item) {
  Location start = item->start;
  start.connection = item->connection;
  return start;
}

/* Like a frame, a line has the location and time of the record in which it ends. */
static void add_stderr_lines(Spool *spool, PendingStderr *pending, size_t size) {
  if (size == 0)
    return;
  char *text = pending->text.data;
  const StderrRecord *record = pending->records.items;
  for (size_t at = 0, end; at < size; at = end) {
    const char *newline = memchr(text + at, '\n', size - at);
    end = newline ? (size_t)(newline + 1 - text) : size;
    while (record->end < end)
      record++;
    Str line = {text + at, end - at};
    line.size -= str_ends_with(line, STR("\r\n")) ? 2 : newline ? 1 : 0;
    secrets_mask_line(text + at, line.size, &pending->is_in_key);
    spool_add(spool,
              &(PageRow){ITEM_STDERR, SIDE_STDERR, 0, record->time, record->start, end - at, line});
  }

  /* What is left is half a line, for which only the last record counts. */
  StderrRecord last = pending->records.items[pending->records.count - 1];
  last.end -= size;
  pending->records.items[0] = last;
  pending->records.count = last.end > 0;
  buf_drop(&pending->text, size);
  pending->whole_lines_size = 0;
}

static void add_stderr(Spool *spool, PendingStderr *pending, const Item *item) {
  size_t whole = item->text.size;
  while (whole && item->text.data[whole - 1] != '\n')
    whole--;
  if (whole)
    pending->whole_lines_size = pending->text.size + whole;
  buf_add(&pending->text, item->text);
  size_t size = pending->text.size;
  if (item->text.size)
    VEC_PUSH(&pending->records, (StderrRecord){size, item->time, start_of(item)});
  if (size > WAITING_STDERR_BYTES)
    add_stderr_lines(spool, pending, pending->whole_lines_size ? pending->whole_lines_size : size);
}

/* Rules see a gap in the input as noise with no bytes. A reader expects a note from the recorder.
 */
static bool is_gap(const Item *item) {
  return item->kind == ITEM_NOISE && item->text.size == 0 && item->flaw.lost_frame &&
         side_name(item->side);
}

static void add_gap_event(Buf *out, const Item *item) {
  buf_printf(out, "{\"event\":\"gap\",\"direction\":\"%s\",\"detail\":", side_name(item->side));
  json_add_string(out, str_from(item->flaw.detail));
  buf_add_char(out, '}');
}

static void add_item(void *context, const Item *item) {
  RowCollector *collector = context;
  Spool *spool = &collector->spool;
  while (collector->pending.count <= item->connection)
    VEC_PUSH(&collector->pending, (PendingStderr){0});
  PendingStderr *own = &collector->pending.items[item->connection];
  PendingStderr *last = &collector->pending.items[collector->last_connection];
  collector->last_connection = item->connection;
  if (item->kind != ITEM_STDERR || last != own)
    add_stderr_lines(spool, last, last->whole_lines_size);
  if (item->kind == ITEM_STDERR) {
    add_stderr(spool, own, item);
    return;
  }
  if (event_is_ending(item->event))
    add_stderr_lines(spool, own, own->text.size);

  Buf *text = &collector->text;
  text->size = 0;
  ItemKind kind = is_gap(item) ? ITEM_EVENT : item->kind;
  if (is_gap(item))
    add_gap_event(text, item);
  else if (item->value)
    json_add_compact(text, item->value);
  else
    buf_add(text, item->text);
  if (item->kind != ITEM_FRAME)
    secrets_mask_all(text->data, text->size);
  spool_add(spool, &(PageRow){kind, item->side, item->frame, item->time, start_of(item), item->size,
                              buf_str(text)});
}

Observer html_observer_new(void) {
  return (Observer){.context = MEM_NEW(RowCollector), .on_item = add_item};
}

Spool *html_observer_finish(void *context) {
  RowCollector *collector = context;
  VEC_EACH (pending, &collector->pending)
    add_stderr_lines(&collector->spool, pending, pending->text.size);
  return &collector->spool;
}

void html_observer_free(void *context) {
  RowCollector *collector = context;
  spool_free(&collector->spool);
  buf_free(&collector->text);
  VEC_EACH (pending, &collector->pending) {
    buf_free(&pending->text);
    VEC_FREE(&pending->records);
  }
  VEC_FREE(&collector->pending);
  free(collector);
}
