#include "read/snoop_http.h"

#include <inttypes.h>

#include "wire/http.h"

typedef struct {
  uint32_t exchange; /* 0 when none is open */
  int64_t status;    /* 0 until its response */
} SnoopSocket;

static Buf *begin(SnoopHttp *snoop, const SnoopSocket *socket, const Record *entry,
                  const char *event) {
  MadeRecord *made = &snoop->events[snoop->events_used];
  made_begin(made, socket->exchange, entry->time, entry->start);
  buf_printf(&made->text, ",\"event\":\"%s\"", event);
  return &made->text;
}

static void end(SnoopHttp *snoop, RecordList *out) {
  Record record;
  if (made_end(&snoop->events[snoop->events_used++], &record))
    VEC_PUSH(out, record);
}

static void finish(SnoopHttp *snoop, SnoopSocket *socket, const Record *entry, RecordList *out) {
  if (!socket->exchange)
    return;
  Buf *text = begin(snoop, socket, entry, "finish");
  if (!socket->status)
    buf_add(text, STR(",\"by\":\"recorder\""));
  end(snoop, out);
  *socket = (SnoopSocket){0};
}

/* Each later run is taken for a path of its own, which keeps their clients apart. */
static void start(SnoopHttp *snoop, SnoopSocket *socket, const Record *entry, Str run,
                  RecordList *out) {
  finish(snoop, socket, entry, out);
  socket->exchange = ++snoop->exchanges;
  Buf *text = begin(snoop, socket, entry, "request");
  buf_printf(text, ",\"method\":\"%s\"", entry->side == SIDE_CLIENT ? "POST" : "GET");
  if (run.size)
    buf_printf(text, ",\"path\":\"%.*s\"", STR_ARG(run));
  const JsonNode *name = json_member(entry->node, "conn_id");
  if (json_is(name, NODE_STRING))
    buf_printf(text, ",\"socket\":%.*s", STR_ARG(json_text(name)));
  end(snoop, out);
}

void snoop_open_exchange(SnoopHttp *snoop, Record *entry, Str run, RecordList *out) {
  const JsonNode *name = json_member(entry->node, "conn_id");
  snoop->events_used = snoop->key.size = 0;
  buf_add(&snoop->key, run);
  buf_add(&snoop->key, name ? json_text(name) : STR("\n"));
  SnoopSocket *socket = MAP_PUT(&snoop->sockets, buf_str(&snoop->key), SnoopSocket);
  int64_t status = 0;
  json_int64(json_member(entry->node, "status"), &status);
  /* The members of a batch are logged one by one. */
  bool goes_on = entry->side == SIDE_CLIENT
                     ? json_member(entry->node, "batch") && !socket->status
                     : !socket->status || !status || status == socket->status;
  if (!socket->exchange || !goes_on)
    start(snoop, socket, entry, run, out);
  if (entry->side == SIDE_BACKEND && status && !socket->status) {
    buf_printf(begin(snoop, socket, entry, "response"), ",\"status\":%" PRId64, status);
    end(snoop, out);
    socket->status = status;
  }
  entry->http.exchange = socket->exchange;
}

/* Any other response than 200 has one entry. */
void snoop_close_exchange(SnoopHttp *snoop, const Record *entry, RecordList *out) {
  MapEntry *known = map_find(&snoop->sockets, buf_str(&snoop->key));
  SnoopSocket *socket = map_block(known);
  if (!socket->status || socket->status == HTTP_OK)
    return;
  finish(snoop, socket, entry, out);
  map_remove(&snoop->sockets, known);
}

void snoop_http_free(SnoopHttp *snoop) {
  map_free(&snoop->sockets);
  for (size_t i = 0; i < SNOOP_MOST_EVENTS; i++)
    made_free(&snoop->events[i]);
  buf_free(&snoop->key);
}
