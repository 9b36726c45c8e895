/* page/report.js describes the JSON that is written here. */
#include "html/html.h"

#include "base/limits.h"
#include "html/document.h"
#include "html/observer.h"
#include "html/rows.h"
#include "json/output.h"

typedef struct {
  bool has_opened;
  size_t text_bytes; /* of the rows of all files so far */
  json_t *rules;     /* that have a finding, by id */
  json_t *skipped;   /* paths */
} HtmlState;

static HtmlState *open_page(Report *report) {
  HtmlState *state = report->state;
  if (!state->has_opened) {
    html_add_opening(&report->page.text);
    *state = (HtmlState){.has_opened = true, .rules = json_object(), .skipped = json_array()};
  }
  return state;
}

static void add_json(Buf *out, const char *name, json_t *value) {
  char *text = json_dumps(value, JSON_COMPACT);
  if (!text)
    mem_exhausted();
  html_open_data(out, name);
  html_add_text(out, str_from(text));
  html_close_data(out);
  free(text);
  json_decref(value);
}

static json_t *mention_of(Str message, Location location, uint64_t row) {
  json_t *object = json_object();
  json_object_set_new(object, "message", json_of_str(message));
  json_object_set_new(object, "frame", json_of_ordinal(location.frame));
  json_object_set_new(object, "line", json_of_ordinal(location.line));
  json_object_set_new(object, "row", row == NO_ROW ? json_null() : json_integer((json_int_t)row));
  return object;
}

/* `rows` are the finding's own anchors. */
static json_t *finding_of(const Finding *finding, const uint64_t *rows) {
  json_t *related = json_array();
  for (size_t i = 0; i < finding->related_count; i++) {
    const Related *one = &finding->related[i];
    json_t *mention = mention_of(one->message, one->location, rows[1 + i]);
    if (one->path)
      json_object_set_new(mention, "path", json_of_text(one->path));
    json_array_append_new(related, mention);
  }
  json_t *object = mention_of(finding->message, finding->location, rows[0]);
  json_set_count(object, "connection", finding->location.connection);
  json_object_set_new(object, "rule", json_of_text(finding->rule->id));
  json_object_set_new(object, "severity", json_string(severity_name(finding->severity)));
  json_object_set_new(object, "side", json_of_text(side_name(finding->side)));
  json_object_set_new(object, "pointer",
                      finding->pointer.data ? json_of_str(finding->pointer) : json_null());
  json_object_set_new(object, "related", related);
  return object;
}

static void note_rule(HtmlState *state, const Rule *rule) {
  if (!json_object_get(state->rules, rule->id))
    json_object_set_new(state->rules, rule->id,
                        json_pack("{s:o, s:o, s:o}", "title", json_of_text(rule->title), "why",
                                  json_of_text(rule->why), "source", json_of_text(rule->source)));
}

static json_t *findings_of(HtmlState *state, const CheckResult *result, const Anchors *anchors) {
  json_t *list = json_array();
  const uint64_t *rows = anchors->items;
  VEC_EACH (finding, &result->findings) {
    note_rule(state, finding->rule);
    json_array_append_new(list, finding_of(finding, rows));
    rows += 1 + finding->related_count;
  }
  return list;
}

/* How many findings of each rule were only counted, by severity. */
static json_t *omitted_of(HtmlState *state, const CheckResult *result) {
  json_t *by_rule = json_object();
  VEC_EACH (entry, &result->tallies) {
    const RuleTally *tally = *entry;
    if (!tally_omitted(tally, SEVERITY_NOTE))
      continue;
    json_t *counts = json_object();
    for (Severity severity = SEVERITY_NOTE; severity <= SEVERITY_ERROR; severity++)
      json_set_count(counts, severity_name(severity), tally->omitted[severity]);
    json_object_set_new(by_rule, tally->rule->id, counts);
    note_rule(state, tally->rule);
  }
  return by_rule;
}

/* By their number, which rows and findings refer to. */
static json_t *connections_of(const CheckResult *result) {
  json_t *list = json_array();
  VEC_EACH (connection, &result->connections) {
    const Program *program = connection->protocol ? connection->protocol->program : NULL;
    json_array_append_new(list, json_pack("{s:o, s:s?}", "name",
                                          json_of_str(connection_label(connection->name)),
                                          "protocol", protocol_name(program)));
  }
  return list;
}

static json_t *facts_of(const CheckedFile *file, RowsWritten written, const Spool *spool) {
  const CheckResult *result = &file->result;
  json_t *facts = json_object();
  json_object_set_new(facts, "path", json_of_text(file->path));
  json_object_set_new(facts, "protocol",
                      json_of_text(result->program ? program_name(result->program) : NULL));
  json_object_set_new(facts, "connections", connections_of(result));
  json_set_count(facts, "frames", result->frames);
  json_object_set_new(facts, "duration",
                      written.duration == NO_TIME ? json_null() : json_integer(written.duration));
  json_object_set_new(facts, "end", json_string(ending_name(result->facts.ending)));
  json_object_set_new(facts, "error", json_of_text(result->failure.message));
  json_object_set_new(facts, "loss", json_of_text(spool->failure.message));
  json_set_count(facts, "expected", result->expected);
  json_set_count(facts, "baselined", result->baselined);
  json_set_count(facts, "framesLeftOut", written.frames);
  json_set_count(facts, "othersLeftOut", written.others);
  json_set_count(facts, "clipped", written.clipped);
  return facts;
}

static RowsWritten add_diagram(Report *report, const CheckResult *result, Spool *spool,
                               const Anchors *anchors) {
  HtmlState *state = report->state;
  if (!result->program)
    return (RowsWritten){.duration = NO_TIME};
  size_t room = LIMIT_HTML_BYTES - MIN_OF(state->text_bytes, LIMIT_HTML_BYTES);
  Selection selection = selection_make(spool->size, anchors, MAX_OF(room, LIMIT_HTML_LEAST_BYTES));
  RowsWritten written = html_add_rows(&report->page.text, result, spool, &selection);
  selection_free(&selection);
  state->text_bytes += written.bytes;
  return written;
}

static void add_file(Report *report, const CheckedFile *file) {
  HtmlState *state = open_page(report);
  Buf *out = &report->page.text;
  Spool *spool = file->observed ? html_observer_finish(file->observed) : &(Spool){0};
  Anchors anchors = anchors_find(&file->result, spool);

  buf_add(out, STR("<div class=\"file\">\n"));
  json_t *facts = facts_of(file, add_diagram(report, &file->result, spool, &anchors), spool);
  json_object_set_new(facts, "findings", findings_of(state, &file->result, &anchors));
  json_object_set_new(facts, "omitted", omitted_of(state, &file->result));
  add_json(out, "facts", facts);
  buf_add(out, STR("</div>\n"));
  VEC_FREE(&anchors);
}

static void add_skipped(Report *report, const char *path) {
  json_array_append_new(open_page(report)->skipped, json_of_text(path));
}

static void finish(Report *report) {
  HtmlState *state = open_page(report);
  json_t *facts = json_pack("{s:s, s:o, s:o}", "version", PACKAGE_VERSION, "rules", state->rules,
                            "skipped", state->skipped);
  add_json(&report->page.text, "run", facts);
  html_add_closing(&report->page.text);
}

const ReportFormat report_html = {.name = "html",
                                  .state_size = sizeof(HtmlState),
                                  .observer_new = html_observer_new,
                                  .observer_free = html_observer_free,
                                  .add_file = add_file,
                                  .add_skipped = add_skipped,
                                  .finish = finish};
