#include "read/foreign.h"

#include "json/escape.h"

#define MICROSECONDS INT64_C(1000000)

ForeignFormat foreign_recorder(const JsonNode *node) {
  if (json_is_text(json_member(node, "type"), STR("header")) &&
      json_member(node, "cassetteVersion"))
    return RECORDER_MCP_CASSETTE;
  if (json_member(node, "server_label") && json_member(node, "session_id") &&
      json_member(node, "seq") && json_member(node, "direction"))
    return RECORDER_MCPSNOOP;
  return RECORDER_NONE;
}

static const JsonNode *reject(Foreign *foreign, const JsonNode *value, const char *cause) {
  foreign->scratch.size = 0;
  buf_add(&foreign->scratch, str_from(cause));
  return value;
}

static void add_event(Foreign *foreign, const Record *entry, EventKind event) {
  JsonDoc *doc = event == EVENT_GAP ? &foreign->gap : &foreign->unordered;
  Str text = event == EVENT_GAP ? STR("{\"event\":\"gap\"}") : STR("{\"event\":\"unordered\"}");
  if (!doc->nodes)
    json_scan(doc, text);
  VEC_PUSH(&foreign->records, (Record){RECORD_EVENT, event, .time = entry->time, .node = doc->nodes,
                                       .source = text, .start = entry->start});
}

static void add_frame(Foreign *foreign, Record entry, const JsonNode *frame) {
  entry.kind = RECORD_FRAME;
  entry.framing = FRAMING_LINES;
  entry.frame = frame;
  VEC_PUSH(&foreign->records, entry);
}

/* Both recorders keep a line that is no frame without its LF. */
static void add_line(Foreign *foreign, Record entry, const JsonNode *string) {
  Str raw = json_is(string, NODE_STRING) ? json_raw_string(string) : STR("");
  foreign->scratch.size = 0;
  size_t size = json_unescape(raw, buf_reserve(&foreign->scratch, raw.size));
  foreign->scratch.size = size;
  buf_add_char(&foreign->scratch, '\n');
  entry.kind = RECORD_BYTES;
  entry.bytes = buf_str(&foreign->scratch);
  VEC_PUSH(&foreign->records, entry);
}

static Side side_of(const JsonNode *direction) {
  return json_is_text(direction, STR("c2s"))      ? SIDE_CLIENT
         : json_is_text(direction, STR("s2c"))    ? SIDE_BACKEND
         : json_is_text(direction, STR("stderr")) ? SIDE_STDERR
                                                  : SIDE_NONE;
}

/* Takes up to `most` digits, and the one separator after them. */
static int64_t take_number(Str *text, size_t most) {
  int64_t number = 0;
  size_t size = 0;
  for (; size < MIN_OF(most, text->size) && char_is_digit(text->data[size]); size++)
    number = number * 10 + (text->data[size] - '0');
  *text = str_after(*text, MIN_OF(size + 1, text->size));
  return number;
}

/* From some fixed day. Years start in March here, which puts the leap day last. */
static int64_t take_days(Str *text) {
  int64_t year = take_number(text, 4);
  int64_t month = take_number(text, 2);
  year -= month < 3;
  return year * 365 + year / 4 - year / 100 + year / 400 + (153 * ((month + 9) % 12) + 2) / 5 +
         take_number(text, 2);
}

/* An RFC 3339 time, in microseconds from that day. */
static int64_t parse_time(Str text) {
  int64_t minutes = take_days(&text) * 24 * 60;
  minutes += take_number(&text, 2) * 60;
  minutes += take_number(&text, 2);
  int64_t time = (minutes * 60 + take_number(&text, 2)) * MICROSECONDS;
  if (text.data[-1] == '.') {
    for (int64_t unit = MICROSECONDS / 10; text.size && char_is_digit(text.data[0]); unit /= 10) {
      time += unit * (text.data[0] - '0');
      text = str_after(text, 1);
    }
    take_number(&text, 0);
  }
  int64_t sign = text.data[-1] == '-' ? -1 : 1;
  int64_t zone = take_number(&text, 2) * 60;
  zone += take_number(&text, 2);
  return time - sign * zone * 60 * MICROSECONDS;
}

static int64_t snoop_time(Foreign *foreign, const JsonNode *stamp) {
  if (!json_is(stamp, NODE_STRING))
    return NO_TIME;
  int64_t time = parse_time(json_raw_string(stamp));
  if (foreign->first_time == 0)
    foreign->first_time = time;
  return time - foreign->first_time;
}

/* mcpsnoop forwards before it logs, drops entries under load, and clips very long lines. */
static const JsonNode *convert_snoop(Foreign *foreign, Record entry) {
  const JsonNode *direction = json_member(entry.node, "direction");
  const JsonNode *raw = json_member(entry.node, "raw");
  const JsonNode *text = json_member(entry.node, "text");
  entry.side = side_of(direction);
  entry.time = snoop_time(foreign, json_member(entry.node, "ts"));
  if (!entry.side && !json_is_text(direction, STR("meta")))
    return reject(foreign, direction ? direction : entry.node,
                  "unknown direction: mcpsnoop has \"c2s\", \"s2c\", \"stderr\" and \"meta\"");
  if (!foreign->unordered.nodes)
    add_event(foreign, &entry, EVENT_UNORDERED);

  int64_t seq = 0;
  json_int64(json_member(entry.node, "seq"), &seq);
  bool is_clipped = json_is(json_member(entry.node, "truncated"), NODE_TRUE);
  if ((is_clipped && entry.side != SIDE_STDERR) || (seq > 0 && seq - 1 > foreign->last_seq))
    add_event(foreign, &entry, EVENT_GAP);
  foreign->last_seq = MAX_OF(foreign->last_seq, seq);
  foreign->is_redacted |= json_is(json_member(entry.node, "redacted"), NODE_TRUE);

  if (!entry.side || is_clipped)
    return NULL;
  if (raw && entry.side != SIDE_STDERR)
    add_frame(foreign, entry, raw);
  else if (text || entry.side == SIDE_STDERR)
    add_line(foreign, entry, text);
  return NULL;
}

static int64_t cassette_time(const JsonNode *entry) {
  int64_t milliseconds;
  bool is_known = json_int64(json_member(entry, "t"), &milliseconds);
  return is_known && milliseconds >= 0 && milliseconds < INT64_MAX / 2000 ? milliseconds * 1000
                                                                          : NO_TIME;
}

static const JsonNode *read_cassette_header(Foreign *foreign, const JsonNode *header) {
  const JsonNode *number = json_member(header, "cassetteVersion");
  double version = json_is(number, NODE_NUMBER) ? json_double(number) : 0;
  if (version != 1 && version != 2)
    return reject(foreign, number ? number : header, "only cassetteVersion 1 and 2 are read");
  foreign->is_redacted =
      json_is(json_member(json_member(header, "redaction"), "applied"), NODE_TRUE);
  return NULL;
}

static const JsonNode *add_cassette_frame(Foreign *foreign, Record entry, const JsonNode *holder) {
  const JsonNode *frame = json_member(holder, "frame");
  if (!frame)
    return reject(foreign, holder, "the entry has no frame");
  entry.time = cassette_time(holder);
  add_frame(foreign, entry, frame);
  return NULL;
}

static const JsonNode *convert_cassette(Foreign *foreign, Record entry) {
  const JsonNode *type = json_member(entry.node, "type");
  if (json_is_text(type, STR("header")))
    return read_cassette_header(foreign, entry.node);
  const JsonNode *direction = json_member(entry.node, "dir");
  entry.side = side_of(direction);
  entry.time = cassette_time(entry.node);
  if (!side_peer(entry.side))
    return reject(foreign, direction ? direction : entry.node,
                  "unknown direction: mcp-cassette has \"c2s\" and \"s2c\"");
  if (json_is_text(type, STR("frame")))
    return add_cassette_frame(foreign, entry, entry.node);
  if (json_is_text(type, STR("raw"))) {
    add_line(foreign, entry, json_member(entry.node, "data"));
    return NULL;
  }
  const JsonNode *chunks = json_member(entry.node, "chunks");
  if (!json_is(chunks, NODE_ARRAY))
    return reject(foreign, entry.node, "unknown kind of mcp-cassette entry");
  JSON_EACH (chunk, chunks)
    if (add_cassette_frame(foreign, entry, chunk))
      return chunk;
  return NULL;
}

const JsonNode *foreign_convert(Foreign *foreign, Record entry) {
  foreign->records.count = 0;
  entry.is_foreign = true;
  return foreign->recorder == RECORDER_MCPSNOOP ? convert_snoop(foreign, entry)
                                                : convert_cassette(foreign, entry);
}

void foreign_free(Foreign *foreign) {
  VEC_FREE(&foreign->records);
  buf_free(&foreign->scratch);
  json_doc_free(&foreign->gap);
  json_doc_free(&foreign->unordered);
}
