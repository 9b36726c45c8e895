#include "wire/http.h"

#include <strings.h>

#include "base/mem.h"
#include "json/compact.h"

EventKind http_event_of(const JsonNode *name) {
  return json_is_text(name, STR("request"))    ? EVENT_REQUEST
         : json_is_text(name, STR("response")) ? EVENT_RESPONSE
         : json_is_text(name, STR("omitted"))  ? EVENT_OMITTED
         : json_is_text(name, STR("finish"))   ? EVENT_FINISH
                                               : EVENT_UNKNOWN;
}

bool http_is_type(const JsonNode *header, const char *type) {
  if (!json_is(header, NODE_STRING))
    return false;
  Arena arena = {0};
  Str value = json_decoded(header, &arena);
  const char *parameters = str_find(value, STR(";"));
  value = str_trim(parameters ? str_between(value.data, parameters) : value);
  bool is_match = value.size == strlen(type) && strncasecmp(value.data, type, value.size) == 0;
  arena_free(&arena);
  return is_match;
}

static void add_part(Buf *out, const char *before, const JsonNode *value) {
  if (!value)
    return;
  Arena arena = {0};
  buf_add(out, str_from(before));
  if (value->type == NODE_STRING)
    buf_add(out, json_decoded(value, &arena));
  else
    json_add_compact(out, value);
  arena_free(&arena);
}

static void add_finish(Buf *out, const JsonNode *event) {
  const JsonNode *by = json_member(event, "by");
  add_part(out, "", json_member(event, "status"));
  buf_add(out, json_member(event, "status") ? STR(" ") : STR(""));
  buf_add(out, by ? STR("ended") : STR("complete"));
  add_part(out, " by the ", by);
  add_part(out, ": ", json_member(event, "detail"));
}

static void add_body(Buf *out, const JsonNode *event) {
  const JsonNode *sse = json_member(event, "sse");
  buf_add(out, sse ? STR("event") : STR("body"));
  add_part(out, " ", json_member(sse, "event"));
  add_part(out, " id=", json_member(sse, "id"));
  add_part(out, " retry=", json_member(sse, "retry"));
  if (!json_is_text(json_member(event, "text"), STR("")))
    add_part(out, ": ", json_member(event, "text"));
  add_part(out, ": ", json_member(event, "frame"));
  if (json_member(event, "base64"))
    buf_add(out, STR(", stored as base64"));
}

void http_add_summary(Buf *out, const Item *event) {
  const JsonNode *record = event->value;
  if (event->event == EVENT_REQUEST) {
    add_part(out, "", json_member(record, "method"));
    add_part(out, " ", json_member(record, "path"));
  } else if (event->event == EVENT_RESPONSE) {
    add_part(out, "", json_member(record, "status"));
    add_part(out, " ", json_member(json_member(record, "headers"), "content-type"));
  } else if (event->event == EVENT_OMITTED) {
    add_part(out, "body left out: ", json_member(record, "cause"));
  } else if (event->event == EVENT_FINISH) {
    add_finish(out, record);
  } else {
    add_body(out, record);
  }
}

bool http_has_message_member(const HttpTerms *terms, const JsonNode *value) {
  const JsonNode *first = json_is(value, NODE_ARRAY) ? json_element(value, 0) : value;
  VEC_EACH (term, terms)
    if (term->role == HTTP_MESSAGE && json_named(first, term->name))
      return true;
  return false;
}
