#include "read/foreign.h"

#include <inttypes.h>

#include "json/escape.h"

/* One run of mcpsnoop, which appends to its file. Its id has the process id, so it may come again.
 */
typedef struct {
  int64_t last_seq;
  uint64_t runs;
  bool has_first_entry;
  bool is_first_in_file;
} SnoopSession;

/* A run's first entry may be logged behind so many later ones. Behind more, it starts a new run:
 * the file has lost its start. */
enum { MOST_OVERTAKING = 4 };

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

static void add_event(Foreign *foreign, const Record *entry, ForeignEvent which) {
  static const char *const texts[] = {
      [FOREIGN_GAP] = "{\"event\":\"gap\"}",
      [FOREIGN_OVERLAP] = "{\"event\":\"gap\",\"cause\":\"overlap\"}",
      [FOREIGN_UNORDERED] = "{\"event\":\"unordered\"}",
  };
  JsonDoc *doc = &foreign->events[which];
  if (!doc->nodes)
    json_scan(doc, str_from(texts[which]));
  VEC_PUSH(&foreign->records,
           (Record){RECORD_EVENT, which == FOREIGN_UNORDERED ? EVENT_UNORDERED : EVENT_GAP,
                    .conn = entry->conn, .time = entry->time, .node = doc->nodes,
                    .source = json_text(doc->nodes), .start = entry->start});
}

static void add_frame(Foreign *foreign, Record entry, const JsonNode *frame) {
  entry.kind = RECORD_FRAME;
  entry.framing = FRAMING_LINES;
  entry.frame = frame;
  if (entry.placeholder.size && !str_find(json_text(frame), entry.placeholder))
    entry.placeholder = (Str){0};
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

/* Also sets `foreign->conn`. */
static SnoopSession *snoop_session(Foreign *foreign, const JsonNode *entry, int64_t seq) {
  const JsonNode *member = json_member(entry, "session_id");
  Str id = json_is(member, NODE_STRING) ? json_raw_string(member) : STR("session");
  SnoopSession *session = MAP_PUT(&foreign->sessions, id, SnoopSession);
  if (session->runs == 0 ||
      (seq == 1 && (session->has_first_entry || session->last_seq > MOST_OVERTAKING)))
    *session = (SnoopSession){.runs = session->runs + 1,
                              .is_first_in_file = foreign->sessions.count == 1 && !session->runs};
  session->has_first_entry |= seq == 1;
  foreign->conn.size = 0;
  if (!session->is_first_in_file)
    buf_add(&foreign->conn, id);
  if (session->runs > 1)
    buf_printf(&foreign->conn, "#%" PRIu64, session->runs);
  return session;
}

/* mcpsnoop logs all that passes through it, pages of HTML and OAuth's JSON included. */
static void add_snoop_exchange(Foreign *foreign, Record entry, Str run, bool is_clipped) {
  const JsonNode *raw = json_member(entry.node, "raw");
  const JsonNode *text = json_member(entry.node, "text");
  snoop_open_exchange(&foreign->http, &entry, run, &foreign->records);
  if (json_member(raw, "jsonrpc") || json_member(raw, "method") || json_member(raw, "result"))
    add_frame(foreign, entry, raw);
  else if (!is_clipped && json_is(text, NODE_STRING) &&
           str_starts_with(json_raw_string(text), STR("{")))
    add_line(foreign, entry, text);
  snoop_close_exchange(&foreign->http, &entry, &foreign->records);
}

/* mcpsnoop forwards before it logs, drops entries under load, and clips very long lines. */
static const JsonNode *convert_snoop(Foreign *foreign, Record entry) {
  const JsonNode *direction = json_member(entry.node, "direction");
  const JsonNode *raw = json_member(entry.node, "raw");
  const JsonNode *text = json_member(entry.node, "text");
  const JsonNode *stamp = json_member(entry.node, "ts");
  entry.side = side_of(direction);
  if (json_is(stamp, NODE_STRING))
    entry.time = log_clock_read(&foreign->clock, json_raw_string(stamp));
  if (!entry.side && !json_is_text(direction, STR("meta")))
    return reject(foreign, direction ? direction : entry.node,
                  "unknown direction: mcpsnoop has \"c2s\", \"s2c\", \"stderr\" and \"meta\"");
  if (foreign->sessions.count == 0)
    add_event(foreign, &entry, FOREIGN_UNORDERED);

  int64_t seq = 0;
  json_int64(json_member(entry.node, "seq"), &seq);
  SnoopSession *session = snoop_session(foreign, entry.node, seq);
  bool is_http =
      side_peer(entry.side) && json_is_text(json_member(entry.node, "transport"), STR("http"));
  entry.conn = is_http ? (Str){0} : buf_str(&foreign->conn);
  bool is_clipped = json_is(json_member(entry.node, "truncated"), NODE_TRUE);
  if ((is_clipped && entry.side != SIDE_STDERR) || (seq > 0 && seq - 1 > session->last_seq))
    add_event(foreign, &entry, FOREIGN_GAP);
  session->last_seq = MAX_OF(session->last_seq, seq);
  if (json_is(json_member(entry.node, "redacted"), NODE_TRUE)) {
    foreign->is_redacted = true;
    entry.placeholder = STR("[REDACTED]");
  }

  if (is_http)
    add_snoop_exchange(foreign, entry, buf_str(&foreign->conn), is_clipped);
  if (is_http || !entry.side || is_clipped)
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
  /* Cassettes that were joined into one file. */
  foreign->conn.size = 0;
  if (++foreign->headers > 1)
    buf_printf(&foreign->conn, "#%" PRIu64, foreign->headers);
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
  /* Its own reader skips the types that a later version may add. */
  bool is_chunks = json_is_text(type, STR("chunks"));
  if (json_is(type, NODE_STRING) && !is_chunks && !json_is_text(type, STR("frame")) &&
      !json_is_text(type, STR("raw")))
    return NULL;
  const JsonNode *direction = json_member(entry.node, "dir");
  entry.side = side_of(direction);
  entry.time = cassette_time(entry.node);
  if (!side_peer(entry.side))
    return reject(foreign, direction ? direction : entry.node,
                  "unknown direction: mcp-cassette has \"c2s\" and \"s2c\"");
  entry.conn = buf_str(&foreign->conn);
  entry.placeholder = foreign->is_redacted ? STR("[REDACTED:") : (Str){0};
  /* Any number of later replays append the calls that they passed through, without a handshake. */
  if (json_is_text(json_member(entry.node, "origin"), STR("live"))) {
    entry.conn = STR("live");
    if (!foreign->has_live_entries)
      add_event(foreign, &entry, FOREIGN_OVERLAP);
    foreign->has_live_entries = true;
  }
  if (json_is_text(type, STR("frame")))
    return add_cassette_frame(foreign, entry, entry.node);
  if (json_is_text(type, STR("raw"))) {
    add_line(foreign, entry, json_member(entry.node, "data"));
    return NULL;
  }
  const JsonNode *chunks = json_member(entry.node, "chunks");
  if (!json_is(chunks, NODE_ARRAY))
    return reject(foreign, entry.node,
                  is_chunks ? "the entry has no chunks" : "the entry has no type");
  JSON_EACH (chunk, chunks)
    if (add_cassette_frame(foreign, entry, chunk))
      return chunk;
  return NULL;
}

const JsonNode *foreign_convert(Foreign *foreign, Record entry, bool follows_torn_line) {
  foreign->records.count = 0;
  if (follows_torn_line) {
    foreign->torn_conn.size = 0;
    buf_add(&foreign->torn_conn, buf_str(&foreign->conn));
    Record torn = {.conn = buf_str(&foreign->torn_conn), .time = NO_TIME, .start = entry.start};
    add_event(foreign, &torn, FOREIGN_GAP);
  }
  entry.is_foreign = true;
  return foreign->recorder == RECORDER_MCPSNOOP ? convert_snoop(foreign, entry)
                                                : convert_cassette(foreign, entry);
}

void foreign_free(Foreign *foreign) {
  VEC_FREE(&foreign->records);
  buf_free(&foreign->scratch);
  buf_free(&foreign->conn);
  buf_free(&foreign->torn_conn);
  map_free(&foreign->sessions);
  snoop_http_free(&foreign->http);
  for (size_t i = 0; i < COUNT_OF(foreign->events); i++)
    json_doc_free(&foreign->events[i]);
}
