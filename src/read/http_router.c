#include "read/http_router.h"

#include "base/base64.h"
#include "base/limits.h"
#include "wire/http.h"

struct RoutedExchange {
  HttpPlace place;
  Membership member;
  bool is_placed;
  bool expects_messages; /* its response has succeeded, and says that it is JSON or events */
  bool is_event_stream;
  RecordList waiting; /* its request, then perhaps its response */
  Arena arena;        /* holds those */
  Buf pieces[SIDE_BACKEND + 1];
};

static void give(HttpRouter *router, const RoutedExchange *exchange, Record record) {
  const HttpSession *session = exchange->member.session;
  if (!session && router->drops_unrelated)
    return;
  record.conn = session ? str_from(session->name) : (Str){0};
  record.is_conn_escaped = record.is_child = false;
  record.http = exchange->place;
  record.http.is_shared = exchange->member.is_shared;
  if (record.side == SIDE_CLIENT)
    record.http.status = 0;
  VEC_PUSH(&router->ready, record);
}

static void give_or_keep(HttpRouter *router, RoutedExchange *exchange, Record record) {
  if (exchange->is_placed) {
    if (record.event == EVENT_RESPONSE && exchange->member.session)
      record.mixes_sessions =
          sessions_note_response(&router->sessions, &exchange->member, record.node);
    give(router, exchange, record);
    return;
  }
  Item copy = item_copy(&(Item){.record = record.node, .source = record.source, .map = record.map},
                        &exchange->arena);
  record.node = copy.record;
  record.source = copy.source;
  record.map = copy.map;
  VEC_PUSH(&exchange->waiting, record);
}

static void place(HttpRouter *router, RoutedExchange *exchange, Membership member) {
  exchange->member = member;
  exchange->is_placed = true;
  VEC_EACH (record, &exchange->waiting)
    give_or_keep(router, exchange, *record);
}

/* `body` is the request's, if that is JSON. */
static void place_by_caller(HttpRouter *router, RoutedExchange *exchange, const JsonNode *body,
                            bool has_message) {
  if (!exchange->is_placed)
    place(router, exchange,
          sessions_join(&router->sessions, exchange->waiting.items->node, body, has_message));
}

/* ---- Events ---- */

static void read_request(HttpRouter *router, RoutedExchange *exchange, Record record) {
  const JsonNode *method = json_member(record.node, "method");
  /* A browser sends these by itself. */
  bool is_unrelated = json_is_text(method, STR("OPTIONS")) || json_is_text(method, STR("HEAD"));
  if (!is_unrelated)
    exchange->member = sessions_find_named(&router->sessions, record.node);
  exchange->is_placed = is_unrelated || exchange->member.session;
  record.side = SIDE_CLIENT;
  give_or_keep(router, exchange, record);
}

static const char *read_response(HttpRouter *router, RoutedExchange *exchange, Record record) {
  int64_t status;
  if (!json_int64(json_member(record.node, "status"), &status) || status < 100 || status > 999)
    return "a response needs a status from 100 to 999";
  if (exchange->place.status)
    return "this exchange has had a response already";
  const JsonNode *headers = json_member(record.node, "headers");
  const JsonNode *type = json_member(headers, "content-type");
  exchange->is_event_stream = http_is_type(type, "text/event-stream");
  exchange->expects_messages =
      status / 100 == 2 && status != HTTP_ACCEPTED &&
      (!headers || exchange->is_event_stream || http_is_type(type, "application/json"));
  exchange->place.status = (uint16_t)status;
  if (headers && !exchange->is_event_stream)
    place_by_caller(router, exchange, NULL, false);
  record.side = SIDE_BACKEND;
  give_or_keep(router, exchange, record);
  return NULL;
}

/* ---- Bodies ---- */

/* An EVENT_BODY is seen through its record, which must therefore have all of the body. */
static void make_whole(HttpRouter *router, Record *record) {
  router->whole.size = 0;
  buf_add_char(&router->whole, '{');
  JSON_EACH (member, record->node)
    if (!str_is(json_raw_key(member), "text") && !str_is(json_raw_key(member), "base64"))
      buf_printf(&router->whole, "\"%.*s\":%.*s,", STR_ARG(json_raw_key(member)),
                 STR_ARG(json_text(member)));
  buf_add(&router->whole, STR("\"base64\":\""));
  base64_encode(record->bytes, &router->whole);
  buf_add(&router->whole, STR("\"}"));
  if (json_scan(&router->body, buf_str(&router->whole)) > SCAN_BAD_UTF8)
    return;
  record->node = router->body.nodes;
  record->source = buf_str(&router->whole);
}

static void give_as_event(HttpRouter *router, const RoutedExchange *exchange, Record record) {
  record.kind = RECORD_EVENT;
  record.event = EVENT_BODY;
  record.frame = NULL;
  if (!record.is_foreign)
    give(router, exchange, record);
}

/* Makes a RECORD_FRAME of bytes that are JSON. Returns the limit that they pass, or NULL. */
static const char *scan_body(HttpRouter *router, Record *record) {
  JsonDoc *doc = &router->body;
  ScanStatus status = json_scan(doc, record->bytes);
  if (status > SCAN_BAD_UTF8)
    return status == SCAN_OVER_LIMIT ? doc->problem : NULL;
  record->kind = RECORD_FRAME;
  record->frame = doc->nodes;
  record->is_decoded = true;
  record->is_pretty = doc->newlines > 0;
  record->repeated = doc->repeated;
  record->bad_utf8 = doc->problem_at;
  return doc->nodes->depth > LIMIT_NESTING ? OVER_NESTING_LIMIT : NULL;
}

/* Whether the receiver takes this body for a message, whatever is in it. */
static bool is_read_as_message(const RoutedExchange *exchange, const Record *record) {
  const JsonNode *type = json_member(json_member(record->node, "sse"), "event");
  bool is_plain = !type || json_is_text(type, STR("message")) || json_is_text(type, STR(""));
  return (record->frame || str_trim(record->bytes).size) &&
         (record->side == SIDE_CLIENT || (exchange->expects_messages && is_plain));
}

static const char *read_whole_body(HttpRouter *router, RoutedExchange *exchange, Record record,
                                   bool was_joined) {
  HttpSessions *sessions = &router->sessions;
  const char *limit = record.frame ? NULL : scan_body(router, &record);
  if (limit)
    return limit;
  bool is_message = record.frame ? sessions_is_message(sessions, record.frame)
                                 : sessions_is_broken_message(sessions, record.bytes);
  const JsonNode *type = json_member(json_member(record.node, "sse"), "event");
  if (!exchange->is_placed && !record.frame && sessions_is_announcement(sessions, type))
    place(router, exchange, sessions_announce(sessions, record.bytes));
  place_by_caller(router, exchange, record.side == SIDE_CLIENT ? record.frame : NULL, is_message);

  record.framing = FRAMING_AUTO;
  if (exchange->member.session &&
      ((is_message && record.frame) || is_read_as_message(exchange, &record))) {
    give(router, exchange, record);
    return NULL;
  }
  if (was_joined)
    make_whole(router, &record);
  give_as_event(router, exchange, record);
  return NULL;
}

static const char *read_body(HttpRouter *router, RoutedExchange *exchange, Record record) {
  if (!side_peer(record.side))
    return "a body is the client's or the backend's";
  if (exchange->is_placed && !exchange->member.session) {
    give_as_event(router, exchange, record);
    return NULL;
  }
  Buf *pieces = &exchange->pieces[record.side];
  bool has_more = !record.is_foreign && json_is(json_member(record.node, "more"), NODE_TRUE);
  if (!has_more && pieces->size == 0)
    return read_whole_body(router, exchange, record, false);
  if (record.frame)
    return "the pieces of a body are text or base64, not a frame";
  if (pieces->size + record.bytes.size > LIMIT_FRAME_BYTES)
    return OVER_FRAME_LIMIT;
  buf_add(pieces, record.bytes);
  if (has_more)
    return NULL;
  record.bytes = buf_str(pieces);
  pieces->size = 0;
  return read_whole_body(router, exchange, record, true);
}

/* ---- Records ---- */

static void free_exchange(RoutedExchange *exchange) {
  VEC_FREE(&exchange->waiting);
  arena_free(&exchange->arena);
  buf_free(&exchange->pieces[SIDE_CLIENT]);
  buf_free(&exchange->pieces[SIDE_BACKEND]);
}

static void forget_taken(HttpRouter *router) {
  router->ready.count = router->taken = 0;
  if (router->ended) {
    free_exchange(map_block(router->ended));
    map_remove(&router->open, router->ended);
  }
  router->ended = NULL;
}

static const char *read_in_exchange(HttpRouter *router, MapEntry *entry, Record record) {
  RoutedExchange *exchange = map_block(entry);
  if (record.kind != RECORD_EVENT)
    return read_body(router, exchange, record);
  if (record.event == EVENT_RESPONSE)
    return read_response(router, exchange, record);
  if (record.event == EVENT_OMITTED && !side_peer(record.side))
    return "an omitted body is the client's or the backend's";
  place_by_caller(router, exchange, NULL, false);
  if (record.event == EVENT_OMITTED)
    exchange->pieces[record.side].size = 0;
  if (record.event == EVENT_FINISH && exchange->member.session)
    sessions_note_response(&router->sessions, &exchange->member, NULL);
  if (record.event == EVENT_FINISH)
    router->ended = entry;
  record.hides_messages = record.event == EVENT_OMITTED && exchange->member.session &&
                          (record.side == SIDE_CLIENT || exchange->expects_messages);
  give(router, exchange, record);
  return NULL;
}

/* Sets `http.exchange`, unless the record has it already. False when it names no possible one. */
static bool read_number(Record *record) {
  const JsonNode *member =
      record->node && !record->is_foreign ? json_member(record->node, "exchange") : NULL;
  int64_t number;
  if (!member)
    return true;
  if (!json_int64(member, &number) || number < 1 || number > UINT32_MAX)
    return false;
  record->http.exchange = (uint32_t)number;
  return true;
}

const char *router_add(HttpRouter *router, const Record *given) {
  Record record = *given;
  forget_taken(router);
  if (!read_number(&record))
    return "an exchange is a whole number from 1 to 4,294,967,295";
  if (!record.http.exchange) {
    if (record.kind == RECORD_EVENT && event_is_last(record.event))
      router_flush(router);
    VEC_PUSH(&router->ready, record);
    return NULL;
  }
  if (record.kind == RECORD_EVENT)
    record.event = http_event_of(json_member(record.node, "event"));
  Str key = {(const char *)&record.http.exchange, sizeof record.http.exchange};
  MapEntry *entry = map_find(&router->open, key);
  if (record.event != EVENT_REQUEST)
    return entry ? read_in_exchange(router, entry, record)
                 : "this exchange has had no request, or has finished";
  if (entry)
    return "this exchange has had a request already";
  if (router->open.count >= LIMIT_CONNECTIONS)
    return "over the limit of 100,000 exchanges that are open at once";
  RoutedExchange *exchange = MAP_PUT(&router->open, key, RoutedExchange);
  exchange->place = record.http;
  read_request(router, exchange, record);
  return NULL;
}

void router_flush(HttpRouter *router) {
  forget_taken(router);
  for (MapEntry *entry = router->open.oldest; entry; entry = entry->newer)
    place_by_caller(router, map_block(entry), NULL, false);
}

bool router_next(HttpRouter *router, Record *record) {
  if (router->taken == router->ready.count)
    return false;
  *record = router->ready.items[router->taken++];
  return true;
}

void router_free(HttpRouter *router) {
  for (MapEntry *entry = router->open.oldest; entry; entry = entry->newer)
    free_exchange(map_block(entry));
  map_free(&router->open);
  sessions_free(&router->sessions);
  VEC_FREE(&router->ready);
  json_doc_free(&router->body);
  buf_free(&router->whole);
}
