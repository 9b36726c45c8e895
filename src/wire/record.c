#include "wire/record.h"

#include "base/base64.h"
#include "base/mem.h"
#include "base/utf8.h"
#include "wire/framer.h"
#include "wire/http.h"
#include "json/compact.h"
#include "json/escape.h"

#define MOST_TIME 1e18 /* differences of times must fit in 64 bits */

typedef struct {
  const JsonNode *t, *direction, *frame, *framing, *text, *base64, *event, *magitap, *conn, *child,
      *placeholder;
  size_t strangers; /* members that format 1 does not have */
} Members;

static const JsonNode **slot_for(Members *members, Str key) {
#define SLOT(name)                                                                                 \
  if (str_equal(key, STR(#name)))                                                                  \
  return &members->name
  SLOT(t);
  SLOT(direction);
  SLOT(frame);
  SLOT(framing);
  SLOT(text);
  SLOT(base64);
  SLOT(event);
  SLOT(magitap);
  SLOT(conn);
  SLOT(child);
  SLOT(placeholder);
#undef SLOT
  return NULL;
}

static OUT_OF_LINE bool is_minor_member(Str key) {
  static const char *const names[] = {"expect", "us", "code", "signal", "form", "cause", "detail"};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (str_is(key, names[i]))
      return true;
  return false;
}

static void find_members(const JsonNode *node, Members *members) {
  *members = (Members){0};
  if (node->type != NODE_OBJECT)
    return;
  JSON_EACH (member, node) {
    char decoded[64];
    Str key = json_raw_key(member);
    if (member->flags & NODE_KEY_ESCAPED && key.size <= sizeof decoded)
      key = (Str){decoded, json_unescape(key, decoded)};
    const JsonNode **slot = slot_for(members, key);
    if (slot)
      *slot = member;
    else
      members->strangers += !is_minor_member(key);
  }
  members->strangers += members->child != NULL;
}

static Side side_of(const JsonNode *direction) {
  return json_is_text(direction, STR("backend"))  ? SIDE_BACKEND
         : json_is_text(direction, STR("client")) ? SIDE_CLIENT
         : json_is_text(direction, STR("stderr")) ? SIDE_STDERR
                                                  : SIDE_NONE;
}

static const char *const event_names[] = {NULL,   "stall",     "eof",    "broken", "signal",
                                          "died", "exit",      "killed", "close",  "end",
                                          "gap",  "unordered", "origin"};

const char *event_name(EventKind event) {
  return event_names[event];
}

static EventKind event_of(const JsonNode *name) {
  for (EventKind event = EVENT_STALL; event < COUNT_OF(event_names); event++)
    if (json_is_text(name, str_from(event_names[event])))
      return event;
  return EVENT_UNKNOWN;
}

static int64_t time_of(const JsonNode *t) {
  int64_t time;
  if (json_int64(t, &time))
    return time > -(int64_t)MOST_TIME && time < (int64_t)MOST_TIME ? time : NO_TIME;
  double real = json_is(t, NODE_NUMBER) ? json_double(t) : MOST_TIME;
  return real > -MOST_TIME && real < MOST_TIME ? (int64_t)real : NO_TIME;
}

bool record_is_likely(const JsonNode *node) {
  Members members;
  find_members(node, &members);
  if (json_is(members.magitap, NODE_NUMBER) || (members.magitap && json_member(node, "started")))
    return true;
  if (members.direction && json_is(members.frame, NODE_OBJECT))
    return side_of(members.direction) || members.strangers <= 1;
  if (members.frame || members.text || members.base64)
    return side_of(members.direction) && members.strangers <= 2;
  return event_of(members.event) && members.strangers == 0;
}

bool record_is_certain(const JsonNode *node) {
  if (node->count > 6 || !json_member(node, "direction"))
    return false;
  Members members;
  find_members(node, &members);
  return side_of(members.direction) && members.frame && members.strangers == 0;
}

const JsonNode *record_unwrap(const JsonNode *node) {
  if (node->count != 2 || !json_is(json_member(node, "expect"), NODE_ARRAY))
    return NULL;
  return json_member(node, "frame");
}

/* The cause is `before`, the value as written, then `after`. */
static const JsonNode *reject(Buf *cause, const char *before, const JsonNode *value,
                              const char *after) {
  cause->size = 0;
  buf_printf(cause, "%s%.*s%s", before, STR_ARG(utf8_prefix(json_text(value), 20)), after);
  return value;
}

static const JsonNode *reject_plainly(Buf *cause, const JsonNode *value, const char *text) {
  cause->size = 0;
  buf_add(cause, str_from(text));
  return value;
}

static const JsonNode *parse_frame(Record *record, const Members *members, Buf *scratch) {
  record->kind = RECORD_FRAME;
  record->frame = members->frame;
  record->framing = record->side ? FRAMING_LINES : FRAMING_AUTO;
  const JsonNode *name = members->framing;
  if (name &&
      !(json_is(name, NODE_STRING) && framing_from_name(json_raw_string(name), &record->framing)))
    return reject(scratch, "unknown framing ", name,
                  ": expected \"lines\", \"content-length\" or \"u32be\"");
  if (record->side == SIDE_STDERR) {
    scratch->size = 0;
    record_add_wire(scratch, record);
    record->kind = RECORD_BYTES;
    record->frame = NULL;
    record->bytes = buf_str(scratch);
  }
  return NULL;
}

static const JsonNode *parse_bytes(Record *record, const Members *members, Buf *scratch) {
  const JsonNode *string = members->text ? members->text : members->base64;
  if (!json_is(string, NODE_STRING))
    return reject_plainly(scratch, string, "a record's text or base64 must be a string");
  if (!record->side)
    return reject_plainly(scratch, record->node, "the record has no direction");
  Str raw = json_raw_string(string);
  scratch->size = 0;
  size_t size = json_unescape(raw, buf_reserve(scratch, raw.size));
  scratch->size = size;
  if (members->base64) {
    Buf encoded = *scratch;
    *scratch = (Buf){0};
    bool is_valid = base64_decode(buf_str(&encoded), scratch);
    buf_free(&encoded);
    if (!is_valid)
      return reject_plainly(scratch, string, "this is not base64");
  }
  record->kind = RECORD_BYTES;
  record->bytes = buf_str(scratch);
  return NULL;
}

static const JsonNode *parse_header(Record *record, const JsonNode *format, Buf *scratch) {
  record->kind = RECORD_HEADER;
  double number = json_is(format, NODE_NUMBER) ? json_double(format) : 0;
  if (number == 1 || number == HTTP_TRACE_FORMAT)
    return NULL;
  bool is_newer = number > HTTP_TRACE_FORMAT;
  return reject(scratch, "trace format ", format,
                is_newer ? " is newer than this version, which reads formats 1 and 2"
                         : " is not known: this version reads formats 1 and 2");
}

static const JsonNode *repeated_member(const Record *record) {
  if (record->repeated)
    JSON_EACH (member, record->node)
      if (member == record->repeated)
        return member;
  return NULL;
}

static bool can_be_name(const JsonNode *value) {
  return json_is(value, NODE_STRING) || json_is(value, NODE_NUMBER);
}

static void parse_connection(Record *record, const Members *members) {
  const JsonNode *name = can_be_name(members->conn) ? members->conn : members->child;
  if (!can_be_name(name))
    return;
  record->conn = name->type == NODE_STRING ? json_raw_string(name) : json_text(name);
  record->is_conn_escaped = name->type == NODE_STRING && !json_is_plain_string(name);
  record->is_child = name == members->child;
}

const JsonNode *record_parse(Record *record, Buf *scratch) {
  Members members;
  find_members(record->node, &members);
  record->side = side_of(members.direction);
  record->time = time_of(members.t);
  parse_connection(record, &members);
  if (json_is(members.placeholder, NODE_STRING))
    record->placeholder = json_raw_string(members.placeholder);
  if (repeated_member(record))
    return reject_plainly(scratch, record->repeated, "the record has this member twice");
  int contents = !!members.frame + !!members.text + !!members.base64;
  if (members.magitap && contents == 0)
    return parse_header(record, members.magitap, scratch);
  if (json_is(members.event, NODE_STRING) && !members.frame && !(contents && members.direction)) {
    record->kind = RECORD_EVENT;
    record->event = event_of(members.event);
    if (record->event == EVENT_UNKNOWN || record->side || !members.direction)
      return NULL;
  }
  if (members.direction && !record->side)
    return reject(scratch, "unknown direction ", members.direction,
                  ": expected \"client\", \"backend\" or \"stderr\"");
  if (contents != 1)
    return reject_plainly(scratch, record->node,
                          contents ? "the record has more than one of frame, text and base64"
                                   : "expected a record, with a frame, text, base64 or event");
  return members.frame ? parse_frame(record, &members, scratch)
                       : parse_bytes(record, &members, scratch);
}

void record_add_wire(Buf *out, const Record *record) {
  if (record->kind == RECORD_BYTES)
    buf_add(out, record->bytes);
  if (record->kind != RECORD_FRAME)
    return;
  Buf compact = {0};
  if (record->is_pretty)
    json_add_compact(&compact, record->frame);
  framer_add_message(out, record->framing,
                     record->is_pretty ? buf_str(&compact) : json_text(record->frame));
  buf_free(&compact);
}
