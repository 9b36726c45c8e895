#include "log/log.h"

void log_init(Log *log, const LogLayout *layout) {
  *log = (Log){.layout = layout, .matcher = matcher_new(), .servers = {layout, &log->queue}};
}

void log_free(Log *log) {
  matcher_free(log->matcher);
  queue_free(&log->queue);
  servers_free(&log->servers);
  builder_free(&log->builder);
  arena_free(&log->arena);
}

static Str field_text(Log *log, const LogEntry *entry, Str name) {
  return field_decoded(entry_field(entry, name), &log->arena);
}

/* A bit for each test that the client's message passes. */
static uint32_t tests_passed(Log *log, const FieldTests *tests, const Record *message) {
  uint32_t passed = 0;
  LogEntry entry;
  entry.value = message->frame;
  entry.text = (Str){0};
  entry.capture_count = entry.match_end = 0;
  for (size_t i = 0; i < tests->count && message->side == SIDE_CLIENT; i++)
    passed |= (uint32_t)entry_passes(&entry, &tests->items[i], log->matcher)
              << i % LAYOUT_MOST_OPENERS;
  return passed;
}

static bool is_marked_as_clipped(Log *log, Str text) {
  return log->layout->clipped && pattern_search(layout_pattern(log->layout->clipped), log->matcher,
                                                text, 0, NULL) == PATTERN_MATCH;
}

/* In microseconds, from a field that has milliseconds. */
static int64_t delay_of(const Log *log, const LogEntry *entry) {
  const JsonNode *node = entry_field(entry, log->layout->delay).node;
  double delay = json_is(node, NODE_NUMBER) ? json_double(node) : 0;
  return delay > 0 && delay < 1e12 ? (int64_t)(delay * 1000) : 0;
}

/* `record` has its place, time and side. */
static void add_message(Log *log, LoggedServer *server, Record record, const LayoutAction *action,
                        const LogEntry *entry) {
  MessageBuilder *builder = &log->builder;
  server->is_unparsed &= record.side != SIDE_BACKEND;
  if (entry->is_cut || !builder_fill(builder, action->argument, entry) ||
      is_marked_as_clipped(log, buf_str(&builder->text))) {
    servers_note_message(&log->servers, server, record, 0);
    record.conn = buf_str(&server->conn);
    queue_add_gap(&log->queue, record, GAP_CLIPPED, (Str){0});
    log->damaged_line = record.start.line;
    return;
  }
  log->has_whole_message = true;
  record.kind = RECORD_FRAME;
  record.node = record.frame = builder->doc.nodes;
  record.is_foreign = true;
  record.framing = log->layout->framing;
  record.is_pretty = builder->doc.newlines > 0;
  record.repeated = builder->doc.repeated;
  record.placeholder = builder->has_placeholder ? STR(LOG_PLACEHOLDER) : (Str){0};
  record.map = &(SourceMap){builder->parts.items, builder->parts.count};
  record.start = builder->parts.items[0].start;
  servers_note_message(&log->servers, server, record,
                       tests_passed(log, &log->layout->openers, &record));
  server->has_ended |= tests_passed(log, &log->layout->closers, &record) != 0;
  record.conn = buf_str(&server->conn);
  if (action->kind == ACTION_REPLY && record.time != NO_TIME) {
    record.time += delay_of(log, entry);
    queue_delay(&log->queue, &record);
  } else {
    queue_add(&log->queue, &record);
  }
}

static void add_stderr(Log *log, const LoggedServer *server, Record record, Str text) {
  record.kind = RECORD_BYTES;
  record.side = SIDE_STDERR;
  record.conn = buf_str(&server->conn);
  Buf line = {0};
  buf_add(&line, text);
  if (!str_ends_with(text, STR("\n")))
    buf_add_char(&line, '\n');
  record.bytes = buf_str(&line);
  queue_add(&log->queue, &record);
  buf_free(&line);
}

/* A banner of many lines is one fault. */
static void add_unparsed(Log *log, LoggedServer *server, Record place, Str text) {
  place.side = SIDE_BACKEND;
  place.conn = buf_str(&server->conn);
  if (!server->is_unparsed)
    queue_add_gap(&log->queue, place, GAP_UNPARSED, str_trim(text));
  server->is_unparsed = true;
}

static void act(Log *log, const LayoutAction *action, const LogEntry *entry, Record place) {
  LoggedServer *server = servers_find(&log->servers, field_text(log, entry, log->layout->conn));
  switch (action->kind) {
  case ACTION_MESSAGE:
  case ACTION_REPLY:
    place.side = action->kind == ACTION_REPLY ? side_peer(log->side) : log->side;
    if (place.side)
      add_message(log, server, place, action, entry);
    else
      servers_note_gap(&log->servers, place);
    break;
  case ACTION_STDERR:
    add_stderr(log, server, place, field_text(log, entry, action->argument));
    break;
  case ACTION_UNPARSED:
    add_unparsed(log, server, place, field_text(log, entry, action->argument));
    break;
  case ACTION_START:
    servers_note_start(&log->servers, server, place);
    break;
  case ACTION_END:
    server->has_ended = true;
    break;
  case ACTION_DIED:
    servers_note_death(&log->servers, server, place);
    break;
  default:
    servers_note_gap(&log->servers, place);
    log->damaged_line = place.start.line;
  }
}

/* In a text log, a line that has no field for the sender goes by the last one that had. */
static void note_side(Log *log, const LogEntry *entry) {
  const LogLayout *layout = log->layout;
  if (layout->is_json || entry_field(entry, layout->client.field).text.data ||
      entry_field(entry, layout->backend.field).text.data)
    log->side = entry_side(entry, layout, log->matcher);
}

Str log_add_entry(Log *log, const LayoutCase *kind, const LogEntry *entry) {
  arena_reset(&log->arena);
  note_side(log, entry);
  Record place = {.time = log_clock_read(&log->clock, field_text(log, entry, log->layout->time)),
                  .start = entry_location(entry, entry->text.data + entry->match_start)};
  if (log->layout->is_unordered && !log->has_told_order)
    queue_add_event(&log->queue, place, EVENT_UNORDERED);
  log->has_told_order = true;
  VEC_EACH (action, &kind->actions) {
    if (action->kind == ACTION_REFUSE)
      return action->argument;
    act(log, action, entry, place);
  }
  return (Str){0};
}

Str log_add_value(Log *log, const JsonNode *value, Location start) {
  LogEntry entry = {.text = json_text(value), .start = start, .value = value};
  VEC_EACH (kind, &log->layout->cases)
    if (entry_passes_all(&entry, &kind->tests, log->matcher))
      return log_add_entry(log, kind, &entry);
  servers_note_gap(&log->servers, (Record){.time = NO_TIME, .start = start});
  return (Str){0};
}

static Str without_leading(Str line, const char *characters) {
  while (line.size && line.data[0] && strchr(characters, line.data[0]))
    line = str_after(line, 1);
  return line;
}

/* What people put where they cut lines out of a paste: "...", "-- snip --", "[40 lines omitted]".
 * The mark comes first, unless the whole line is in brackets. */
static bool is_elision(Str line) {
  static const char *const marks[] = {"...",           ". . .",         "…",         "⋮",
                                      "snip",          "SNIP",          "truncated", "omitted",
                                      "lines removed", "lines skipped", "more lines"};
  line = str_trim(without_leading(line, "> "));
  Str words = without_leading(line, "[(<#/-* ");
  bool is_aside = words.size && words.size < line.size && strchr("])>", words.data[words.size - 1]);
  for (size_t i = 0; i < COUNT_OF(marks); i++) {
    const char *mark = str_find(words, str_from(marks[i]));
    if (mark && (mark == words.data || is_aside))
      return true;
  }
  return false;
}

void log_add_other_line(Log *log, Str line, Location start, bool is_whole) {
  Record place = {.time = NO_TIME, .start = start};
  bool is_fence = str_starts_with(line, STR("```")) || str_starts_with(line, STR("~~~"));
  /* One with JSON in it may be a message whose line was damaged, or has a form that is new. */
  bool may_be_message = !log->layout->has_raw_stderr && str_find(line, STR("{\""));
  if (may_be_message)
    log->damaged_line = start.line;
  if (may_be_message || (is_whole && is_elision(line)))
    servers_note_gap(&log->servers, place);
  else if (log->layout->has_raw_stderr && is_whole && !is_fence && log->servers.latest)
    add_stderr(log, log->servers.latest, place, line);
}
