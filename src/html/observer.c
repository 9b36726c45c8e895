#include "html/observer.h"

#include "base/limits.h"
#include "secrets/secrets.h"
#include "json/compact.h"

/* Stderr is buffered until another kind of item comes, or until there is this much of it. */
#define WAITING_STDERR_BYTES (MIB / 4)

typedef struct {
  size_t end; /* of its bytes, within what is waiting */
  int64_t time;
  Location start;
} StderrRecord;

typedef struct {
  Spool spool;
  Buf text;
  /* Records divide stderr anywhere, even within a secret, so it is joined up before masking. */
  Buf stderr_text;
  VEC(StderrRecord) stderr_records;
  size_t whole_lines_size;
} RowCollector;

/* Like a frame, a line has the location and time of the record in which it ends. */
static void add_stderr_lines(RowCollector *collector, size_t size) {
  if (size == 0)
    return;
  char *text = collector->stderr_text.data;
  secrets_mask_all(text, size);
  const StderrRecord *record = collector->stderr_records.items;
  for (size_t at = 0, end; at < size; at = end) {
    const char *newline = memchr(text + at, '\n', size - at);
    end = newline ? (size_t)(newline + 1 - text) : size;
    while (record->end < end)
      record++;
    Str line = {text + at, end - at};
    line.size -= str_ends_with(line, STR("\r\n")) ? 2 : newline ? 1 : 0;
    spool_add(&collector->spool,
              &(PageRow){ITEM_STDERR, SIDE_STDERR, 0, record->time, record->start, end - at, line});
  }

  /* What is left is half a line, for which only the last record counts. */
  StderrRecord last = collector->stderr_records.items[collector->stderr_records.count - 1];
  last.end -= size;
  collector->stderr_records.items[0] = last;
  collector->stderr_records.count = last.end > 0;
  buf_drop(&collector->stderr_text, size);
  collector->whole_lines_size = 0;
}

static void add_stderr(RowCollector *collector, const Item *item) {
  size_t whole = item->text.size;
  while (whole && item->text.data[whole - 1] != '\n')
    whole--;
  if (whole)
    collector->whole_lines_size = collector->stderr_text.size + whole;
  buf_add(&collector->stderr_text, item->text);
  size_t size = collector->stderr_text.size;
  if (item->text.size)
    VEC_PUSH(&collector->stderr_records, (StderrRecord){size, item->time, item->start});
  if (size > WAITING_STDERR_BYTES)
    add_stderr_lines(collector, collector->whole_lines_size ? collector->whole_lines_size : size);
}

static bool ends_trace(const Item *item) {
  const JsonNode *event = item->kind == ITEM_EVENT ? json_member(item->value, "event") : NULL;
  return json_is_text(event, STR("exit")) || json_is_text(event, STR("close")) ||
         json_is_text(event, STR("killed"));
}

static void add_item(void *context, const Item *item) {
  RowCollector *collector = context;
  if (item->kind == ITEM_STDERR) {
    add_stderr(collector, item);
    return;
  }
  add_stderr_lines(collector,
                   ends_trace(item) ? collector->stderr_text.size : collector->whole_lines_size);

  Buf *text = &collector->text;
  text->size = 0;
  if (item->value)
    json_add_compact(text, item->value);
  else
    buf_add(text, item->text);
  if (item->kind != ITEM_FRAME)
    secrets_mask_all(text->data, text->size);
  spool_add(&collector->spool, &(PageRow){item->kind, item->side, item->frame, item->time,
                                          item->start, item->size, buf_str(text)});
}

Observer html_observer_new(void) {
  return (Observer){.context = MEM_NEW(RowCollector), .on_item = add_item};
}

Spool *html_observer_finish(void *context) {
  RowCollector *collector = context;
  add_stderr_lines(collector, collector->stderr_text.size);
  return &collector->spool;
}

void html_observer_free(void *context) {
  RowCollector *collector = context;
  spool_free(&collector->spool);
  buf_free(&collector->text);
  buf_free(&collector->stderr_text);
  VEC_FREE(&collector->stderr_records);
  free(collector);
}
