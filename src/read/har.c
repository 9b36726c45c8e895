#include "read/har.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/map.h"
#include "base/timestamp.h"
#include "read/har_body.h"
#include "wire/http.h"
#include "wire/http_credentials.h"
#include "json/escape.h"

#define MOST_MILLISECONDS 1e12

typedef struct {
  const JsonNode *node;
  Location start;
  int64_t time; /* of its start. One that has none is kept behind the entry before it */
  bool has_time;
  int64_t rank; /* orders those of one time */
} HarEntry;

typedef enum {
  STEP_REQUEST,
  STEP_REQUEST_BODY,
  STEP_RESPONSE,
  STEP_RESPONSE_BODY,
  STEP_FINISH
} HarStep;

struct Har {
  Container *container;
  VEC(HarEntry) entries;
  size_t index;  /* of the entry in hand */
  HarStep step;  /* what it gives next */
  int64_t epoch; /* the earliest time */
  MadeRecord made;
  HarBody body;
  const JsonNode *listed_events; /* of the response in hand, if they stand for its body */
  const JsonNode *listed_event;  /* of those: the one that was given last */
  Arena arena;                   /* for one record */

  /* The node that was located last, since the next one mostly lies a little further on. */
  const char *cursor;
  Location cursor_location;
};

bool har_is_archive(const JsonNode *node) {
  const JsonNode *log = json_member(node, "log");
  const JsonNode *entries = json_member(log, "entries");
  return json_is(entries, NODE_ARRAY) &&
         (json_member(log, "version") || json_member(log, "creator") ||
          json_member(json_element(entries, 0), "startedDateTime"));
}

static int compare_entries(const void *a, const void *b) {
  const HarEntry *first = a;
  const HarEntry *second = b;
  if (first->time != second->time)
    return first->time < second->time ? -1 : 1;
  return first->rank < second->rank ? -1 : first->rank > second->rank;
}

static bool is_newest_first(const HarEntry *entries, size_t count) {
  for (size_t i = 1; i < count; i++)
    if (entries[i].time > entries[i - 1].time)
      return false;
  return count && entries[count - 1].time < entries[0].time;
}

Har *har_new(Container *container, const ContainerValue *archive) {
  Har *har = MEM_NEW(Har);
  har->container = container;
  har->epoch = INT64_MAX;
  HarEntry entry = {archive->node, archive->start, INT64_MIN};
  JSON_EACH (node, json_member(json_member(archive->node, "log"), "entries")) {
    entry.start = location_after(entry.start, str_between(entry.node->text, node->text));
    entry.node = node;
    entry.rank++;
    const JsonNode *stamp = json_member(node, "startedDateTime");
    int64_t time = 0;
    entry.has_time = json_is(stamp, NODE_STRING) && timestamp_parse(json_raw_string(stamp), &time);
    if (entry.has_time)
      har->epoch = MIN_OF(har->epoch, entry.time = time);
    VEC_PUSH(&har->entries, entry);
  }
  if (is_newest_first(har->entries.items, har->entries.count))
    VEC_EACH (each, &har->entries)
      each->rank = -each->rank;
  if (har->entries.count)
    qsort(har->entries.items, har->entries.count, sizeof(HarEntry), compare_entries);
  return har;
}

static const HarEntry *entry_in_hand(const Har *har) {
  return &har->entries.items[har->index];
}

static const JsonNode *part_of_entry(const Har *har, const char *name) {
  return json_member(entry_in_hand(har)->node, name);
}

static Location locate(Har *har, const JsonNode *node) {
  const HarEntry *entry = entry_in_hand(har);
  if (!har->cursor || har->cursor < entry->node->text || har->cursor > node->text) {
    har->cursor = entry->node->text;
    har->cursor_location = entry->start;
  }
  har->cursor_location = location_after(har->cursor_location, str_between(har->cursor, node->text));
  har->cursor = node->text;
  return har->cursor_location;
}

static ReadStatus refuse(Har *har, const JsonNode *node, const char *cause, Failure *failure) {
  return container_refuse(har->container, locate(har, node), failure, "%s", cause);
}

static Str text_of(Har *har, const JsonNode *string) {
  return json_is(string, NODE_STRING) ? json_decoded(string, &har->arena) : STR("");
}

/* An archive has -1 for what it does not know. */
static int64_t microseconds_of(const JsonNode *milliseconds) {
  double value = json_is(milliseconds, NODE_NUMBER) ? json_double(milliseconds) : 0;
  return value > 0 && value < MOST_MILLISECONDS ? (int64_t)(value * 1000) : 0;
}

/* Starts the record for the step in hand. The events of a stream all get the time of its end. */
static void begin(Har *har, const JsonNode *at) {
  const HarEntry *entry = entry_in_hand(har);
  int64_t delay = har->step >= STEP_RESPONSE ? microseconds_of(part_of_entry(har, "time")) : 0;
  if (har->step == STEP_RESPONSE)
    delay -= MIN_OF(delay, microseconds_of(json_member(part_of_entry(har, "timings"), "receive")));
  made_begin(&har->made, (uint32_t)har->index + 1,
             entry->has_time ? entry->time - har->epoch + delay : NO_TIME,
             at ? locate(har, at) : har->body.location);
}

static void add_member(Har *har, const char *name, Str value) {
  buf_printf(&har->made.text, ",\"%s\":", name);
  json_add_string(&har->made.text, value);
}

/* ---- Headers ---- */

typedef struct {
  Buf value;
  Location location;
} HarHeader;

static void collect_header(Har *har, Map *headers, Str name, Str value, const JsonNode *at) {
  char *lower = (char *)arena_str(&har->arena, name).data;
  for (size_t i = 0; i < name.size; i++)
    lower[i] = (char)tolower((unsigned char)lower[i]);
  HarHeader *header = MAP_PUT(headers, ((Str){lower, name.size}), HarHeader);
  if (header->location.line)
    buf_add(&header->value, STR(", "));
  else
    header->location = locate(har, at);
  http_add_header_value(&header->value, name, value);
}

/* Of a value such as "a, a", the size of "a". Otherwise SIZE_MAX. */
static size_t size_of_half(Str value) {
  size_t half = value.size / 2 - 1;
  Str rest = value.size >= 2 ? str_after(value, half) : STR("");
  bool is_doubled =
      str_starts_with(rest, STR(", ")) && str_equal(str_after(rest, 2), (Str){value.data, half});
  return is_doubled ? half : SIZE_MAX;
}

/* When every header is there twice, that is the archive's doing. A single one may be the peer's. */
static void undo_doubling(Map *headers) {
  for (MapEntry *entry = headers->oldest; entry; entry = entry->newer)
    if (size_of_half(buf_str(&((HarHeader *)map_block(entry))->value)) == SIZE_MAX)
      return;
  for (MapEntry *entry = headers->oldest; entry; entry = entry->newer) {
    Buf *value = &((HarHeader *)map_block(entry))->value;
    value->size = size_of_half(buf_str(value));
  }
}

/* The entry also gives one header in a member of its own. That is added if the list lacks it. */
static void add_headers(Har *har, const JsonNode *message, const char *implied, Str implied_value) {
  const JsonNode *list = json_member(message, "headers");
  Map headers = {0};
  if (json_is(list, NODE_ARRAY))
    JSON_EACH (header, list) {
      Str name = text_of(har, json_member(header, "name"));
      const JsonNode *value = json_member(header, "value");
      /* HTTP/2 sends the method and the URL as headers that start with a colon. */
      if (name.size && name.data[0] != ':' && value)
        collect_header(har, &headers, name, text_of(har, value), value);
    }
  undo_doubling(&headers);
  if (implied_value.size && !map_find(&headers, str_from(implied)))
    collect_header(har, &headers, str_from(implied), implied_value, message);

  Buf *out = &har->made.text;
  buf_add(out, STR(",\"headers\":{"));
  for (MapEntry *entry = headers.oldest; entry; entry = entry->newer) {
    HarHeader *header = map_block(entry);
    buf_add(out, entry->older ? STR(",") : STR(""));
    made_mark(&har->made, header->location, false);
    json_add_string(out, map_key(entry));
    buf_add_char(out, ':');
    json_add_string(out, buf_str(&header->value));
    buf_free(&header->value);
  }
  buf_add_char(out, '}');
  map_free(&headers);
}

/* ---- The steps of an entry ---- */

static int64_t size_in(const JsonNode *holder, const char *name) {
  int64_t size = -1;
  json_int64(json_member(holder, name), &size);
  return size;
}

/* `holder` may be NULL, and then what is missing is placed at `message`. */
static ReadStatus open_body(Har *har, const JsonNode *message, const JsonNode *holder, int64_t size,
                            bool is_event_stream, Failure *failure) {
  const JsonNode *text = json_member(holder, "text");
  const JsonNode *at = text ? text : holder ? holder : message;
  return har_body_open(&har->body, holder, locate(har, at), size, is_event_stream)
             ? READ_OK
             : refuse(har, at, "this is not base64", failure);
}

static void add_url(Har *har, const JsonNode *request) {
  Buf safe = {0};
  http_add_path(&safe, text_of(har, json_member(request, "url")));
  Str url = buf_str(&safe);
  const char *slashes = str_find(url, STR("://"));
  Str rest = slashes ? str_between(slashes + strlen("://"), url.data + url.size) : url;
  const char *path = str_find(rest, STR("/"));
  Str host = path ? str_between(rest.data, path) : rest;
  add_member(har, "path", path ? str_after(rest, host.size) : STR("/"));
  /* Tools that did not see the headers leave the list empty. */
  if (json_element(json_member(request, "headers"), 0))
    add_headers(har, request, "host", host);
  buf_free(&safe);
}

static ReadStatus make_request(Har *har, Failure *failure) {
  const JsonNode *request = part_of_entry(har, "request");
  const JsonNode *method = json_member(request, "method");
  if (!json_is(method, NODE_STRING) || !json_is(json_member(request, "url"), NODE_STRING))
    return refuse(har, request ? request : entry_in_hand(har)->node,
                  "an entry of a HAR file needs a request with a method and a url", failure);
  begin(har, request);
  add_member(har, "event", STR("request"));
  add_member(har, "method", text_of(har, method));
  add_url(har, request);
  int64_t size = size_in(request, "bodySize");
  /* A body that the tool did not see may be given the size 0. */
  if (size <= 0 && json_is_text(method, STR("POST")))
    size = 1;
  return open_body(har, request, json_member(request, "postData"), size, false, failure);
}

/* 0 when no response came. */
static int64_t status_of(const Har *har) {
  int64_t status = size_in(part_of_entry(har, "response"), "status");
  return status >= 100 && status <= 999 ? status : 0;
}

static ReadStatus make_response(Har *har, Record *record, Failure *failure) {
  const JsonNode *response = part_of_entry(har, "response");
  const JsonNode *content = json_member(response, "content");
  Str type = text_of(har, json_member(content, "mimeType"));
  begin(har, json_member(response, "status"));
  buf_printf(&har->made.text, ",\"event\":\"response\",\"status\":%" PRId64, status_of(har));
  add_headers(har, response, "content-type", str_find(type, STR("/")) ? type : STR(""));
  if (!made_end(&har->made, record))
    return refuse(har, response, har->made.doc.problem, failure);

  /* A body that was passed on as it came, or is still coming, is saved as if it were empty. */
  const JsonNode *headers = json_member(record->node, "headers");
  int64_t size = size_in(content, "size");
  if (size <= 0 && status_of(har) == HTTP_OK &&
      !json_is_text(json_member(headers, "content-length"), STR("0")))
    size = 1;
  /* Chrome saves no text of an EventSource's stream, but lists its events. */
  const JsonNode *events = part_of_entry(har, "_eventSourceMessages");
  if (json_is(events, NODE_ARRAY) &&
      json_is(json_member(json_element(events, 0), "data"), NODE_STRING) &&
      text_of(har, json_member(content, "text")).size == 0) {
    har->listed_events = events;
    size = 0;
  }
  return open_body(har, response, content, size,
                   http_is_type(json_member(headers, "content-type"), "text/event-stream"),
                   failure);
}

/* Chrome and mitmproxy say in `_error` why an exchange failed. Nothing says whether a stream was
 * still open when the archive was saved. */
static void make_finish(Har *har) {
  const JsonNode *response = part_of_entry(har, "response");
  const JsonNode *error = json_member(response, "_error");
  Str cause = text_of(har, error);
  begin(har, cause.size ? error : response ? response : entry_in_hand(har)->node);
  add_member(har, "event", STR("finish"));
  if (cause.size) {
    bool has_left = str_find(cause, STR("ERR_ABORTED")) || str_starts_with(cause, STR("Client"));
    add_member(har, "by", has_left ? STR("client") : STR("backend"));
    add_member(har, "detail", cause);
  } else if (!status_of(har) || har->body.is_event_stream) {
    add_member(har, "by", STR("recorder"));
  }
}

/* False after the last. The list gives each event the latest id, whether or not it had one. */
static bool make_listed_event(Har *har) {
  const JsonNode *last = har->listed_event;
  const JsonNode *event = last ? last + last->span : json_element(har->listed_events, 0);
  if (event == har->listed_events + har->listed_events->span) {
    har->listed_events = har->listed_event = NULL;
    return false;
  }
  har->listed_event = event;
  Buf *out = &har->made.text;
  buf_add(out, STR(",\"sse\":{\"event\":"));
  json_add_string(out, text_of(har, json_member(event, "eventName")));
  Str id = text_of(har, json_member(event, "eventId"));
  if (!str_equal(id, text_of(har, json_member(last, "eventId"))))
    add_member(har, "id", id);
  buf_add_char(out, '}');
  const JsonNode *data = json_member(event, "data");
  har_body_add_string(&har->body, &har->made, data, locate(har, data ? data : event));
  return true;
}

/* False when that body has no more to give. */
static bool make_body(Har *har) {
  begin(har, NULL);
  add_member(har, "direction", har->step == STEP_REQUEST_BODY ? STR("client") : STR("backend"));
  return har->listed_events ? make_listed_event(har) : har_body_add_next(&har->body, &har->made);
}

ReadStatus har_next(Har *har, Record *record, Failure *failure) {
  if (har->index == har->entries.count)
    return READ_END;
  arena_reset(&har->arena);
  ReadStatus status = READ_OK;
  if ((har->step == STEP_REQUEST_BODY || har->step == STEP_RESPONSE_BODY) && !make_body(har))
    har->step = har->step == STEP_REQUEST_BODY && status_of(har) ? STEP_RESPONSE : STEP_FINISH;
  if (har->step == STEP_RESPONSE) {
    status = make_response(har, record, failure);
    har->step = STEP_RESPONSE_BODY;
    return status;
  }
  if (har->step == STEP_REQUEST) {
    status = make_request(har, failure);
    har->step = STEP_REQUEST_BODY;
  } else if (har->step == STEP_FINISH) {
    make_finish(har);
  }
  if (status == READ_OK && !made_end(&har->made, record))
    return refuse(har, entry_in_hand(har)->node, har->made.doc.problem, failure);
  if (har->step == STEP_FINISH) {
    har->index++;
    har->step = STEP_REQUEST;
  }
  return status;
}

void har_free(Har *har) {
  if (!har)
    return;
  VEC_FREE(&har->entries);
  made_free(&har->made);
  har_body_free(&har->body);
  arena_free(&har->arena);
  free(har);
}
