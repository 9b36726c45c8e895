/* SARIF 2.1.0, with all that GitHub code scanning requires beyond the schema. */
#include <inttypes.h>

#include "base/path.h"
#include "base/text.h"
#include "engine/diagnostic.h"
#include "report/report.h"
#include "json/output.h"

#define SCHEMA "https://json.schemastore.org/sarif-2.1.0.json"

/* GitHub's limits. */
enum { MOST_RESULTS = 25000, LONGEST_DESCRIPTION = 1024, MOST_RELATED = 999 };

typedef VEC(json_t *) Values;

typedef struct {
  Values results[SEVERITY_ERROR + 1];
  Values notifications;
} SarifState;

static bool is_unreserved(char c) {
  return char_is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || strchr("/-._~", c);
}

/* Relative to the working folder, which a consumer takes for the root of the checkout. */
static json_t *artifact_of(const char *path) {
  Arena arena = {0};
  Buf uri = {0};
  path = path_relative(&arena, path_absolute(&arena, "."), path_absolute(&arena, path));
  for (path = *path ? path : "."; *path; path++) {
    if (is_unreserved(*path))
      buf_add_char(&uri, *path);
    else
      buf_printf(&uri, "%%%02X", (unsigned char)*path);
  }
  json_t *artifact = json_pack("{s:s}", "uri", buf_cstr(&uri));
  buf_free(&uri);
  arena_free(&arena);
  return artifact;
}

/* In a message, SARIF reads "[text](target)" as a link and "{0}" as a placeholder. A trace must be
 * able to make neither, so brackets get a backslash and braces are doubled. */
static json_t *message_of(Str text) {
  bool has_link = str_find(text, STR("]("));
  Buf plain = {0};
  for (size_t i = 0; i < text.size; i++) {
    if (has_link && (text.data[i] == '[' || text.data[i] == ']' || text.data[i] == '\\'))
      buf_add_char(&plain, '\\');
    if (text.data[i] == '{' || text.data[i] == '}')
      buf_add_char(&plain, text.data[i]);
    buf_add_char(&plain, text.data[i]);
  }
  json_t *message = json_pack("{s:o}", "text", json_of_str(buf_str(&plain)));
  buf_free(&plain);
  return message;
}

static json_t *take_message(Page *page) {
  json_t *message = message_of(buf_str(&page->text));
  buf_free(&page->text);
  return message;
}

static json_t *location_of(json_t *artifact, Location location, uint32_t end_column) {
  json_int_t line = (json_int_t)MAX_OF(location.line, 1);
  json_int_t column = MAX_OF(location.column, 1);
  return json_pack("{s:{s:O, s:{s:I, s:I, s:I, s:I}}}", "physicalLocation", "artifactLocation",
                   artifact, "region", "startLine", line, "startColumn", column, "endLine", line,
                   "endColumn", MAX_OF((json_int_t)end_column, column + 1));
}

/* The ids keep the locations unique, as the schema demands. */
static json_t *related_of(json_t *artifact, const Finding *finding) {
  json_t *list = json_array();
  for (size_t i = 0; i < MIN_OF(finding->related_count, MOST_RELATED); i++) {
    Page page = {0};
    diagnostic_add_related(&page, &finding->related[i]);
    const char *path = finding->related[i].path;
    json_t *holder = path ? artifact_of(path) : json_incref(artifact);
    json_t *location = location_of(holder, finding->related[i].location, 0);
    json_decref(holder);
    json_object_set_new(location, "id", json_integer((json_int_t)i + 1));
    json_object_set_new(location, "message", take_message(&page));
    json_array_append_new(list, location);
  }
  return list;
}

/* FNV-1a, since base/hash.h differs from run to run. */
static uint64_t stable_hash(uint64_t hash, Str text) {
  for (size_t i = 0; i <= text.size; i++)
    hash = (hash ^ (i < text.size ? (unsigned char)text.data[i] : 0)) * 0x100000001B3U;
  return hash;
}

/* Leaves out the place, so that an alert survives an edit further up. `seen` tells twins apart.
 * GitHub reads a fingerprint only under the name primaryLocationLineHash. */
static json_t *fingerprints_of(const char *uri, const Finding *finding, Map *seen) {
  const Str parts[] = {str_from(uri), str_from(finding->rule->id), finding->label, finding->pointer,
                       finding->message};
  uint64_t hash = 0xCBF29CE484222325U;
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    hash = stable_hash(hash, parts[i]);
  unsigned nth = ++*MAP_PUT(seen, ((Str){(const char *)&hash, sizeof hash}), unsigned);
  json_t *fingerprint = json_sprintf("%016" PRIx64 ":%u", hash, nth);
  return json_pack("{s:O, s:o}", "magilint/v1", fingerprint, "primaryLocationLineHash",
                   fingerprint);
}

/* A compressed trace has no lines to show, so the message names the frame. */
static json_t *result_of(json_t *artifact, const Finding *finding, Map *seen) {
  Page page = {0};
  diagnostic_add_sentence(&page, finding);
  const char *uri = json_string_value(json_object_get(artifact, "uri"));
  return json_pack("{s:s, s:s, s:o, s:[o], s:o, s:o}", "ruleId", finding->rule->id, "level",
                   severity_name(finding->severity), "message", take_message(&page), "locations",
                   location_of(artifact, finding->location, finding->end_column),
                   "relatedLocations", related_of(artifact, finding), "partialFingerprints",
                   fingerprints_of(uri, finding, seen));
}

static void add_file(Report *report, const CheckedFile *file) {
  SarifState *state = report->state;
  json_t *artifact = artifact_of(file->path);
  Map seen = {0};
  for (size_t i = 0; i < file->result.findings.count; i++) {
    const Finding *finding = &file->result.findings.items[i];
    if (state->results[finding->severity].count < MOST_RESULTS)
      VEC_PUSH(&state->results[finding->severity], result_of(artifact, finding, &seen));
  }
  if (file->result.failure.message)
    VEC_PUSH(&state->notifications,
             json_pack("{s:s, s:o, s:[{s:{s:O}}]}", "level", "error", "message",
                       message_of(str_from(file->result.failure.message)), "locations",
                       "physicalLocation", "artifactLocation", artifact));
  map_free(&seen);
  json_decref(artifact);
}

static json_t *rule_of(const Rule *rule) {
  Buf description = {0};
  Buf help = {0};
  const char *why = *rule->why ? rule->why : rule->title;
  text_add_clipped(&description, str_from(why), LONGEST_DESCRIPTION - 1);
  buf_printf(&help, "%s\n\n%s", rule->title, why);
  if (rule->source)
    buf_printf(&help, "\n\nSource: %s", rule->source);
  json_t *object =
      json_pack("{s:s, s:{s:o}, s:{s:o}, s:{s:o}, s:{s:s}}", "id", rule->id, "shortDescription",
                "text", json_of_text(rule->title), "fullDescription", "text",
                json_of_str(buf_str(&description)), "help", "text", json_of_str(buf_str(&help)),
                "defaultConfiguration", "level", severity_name(rule->severity));
  buf_free(&description);
  buf_free(&help);
  return object;
}

/* GitHub wants rules even from a run that checked nothing. These apply to every input. */
static void add_basic_rules(json_t *rules) {
  Catalog *catalog = catalog_new();
  Failure failure = {0};
  const Program *program = catalog_program(catalog, "trace", &failure);
  for (size_t i = 0; program && i < program_rule_count(program); i++)
    json_array_append_new(rules, rule_of(program_rule(program, i)));
  failure_clear(&failure);
  catalog_free(catalog);
}

static json_t *tool_of(const Map *coverage) {
  json_t *rules = json_array();
  for (MapEntry *entry = coverage->oldest; entry; entry = entry->newer)
    json_array_append_new(rules, rule_of(((RuleCoverage *)map_block(entry))->rule));
  if (coverage->count == 0)
    add_basic_rules(rules);
  return json_pack("{s:{s:s, s:s, s:o}}", "driver", "name", "magilint", "version", PACKAGE_VERSION,
                   "rules", rules);
}

/* Moves as many values as `list` has room for, and releases the rest. */
static void move_values(json_t *list, Values *values) {
  VEC_EACH (value, values) {
    if (json_array_size(list) < MOST_RESULTS)
      json_array_append(list, *value);
    json_decref(*value);
  }
  VEC_FREE(values);
}

static void finish(Report *report) {
  SarifState *state = report->state;
  json_t *results = json_array();
  uint64_t found = 0;
  for (int severity = SEVERITY_ERROR; severity >= SEVERITY_NOTE; severity--) {
    move_values(results, &state->results[severity]);
    found += report->summary.findings[severity];
  }
  json_t *notifications = json_array();
  move_values(notifications, &state->notifications);
  if (found > json_array_size(results))
    json_array_append_new(notifications,
                          json_pack("{s:s, s:{s:o}}", "level", "warning", "message", "text",
                                    json_sprintf("%" PRIu64 " further findings omitted",
                                                 found - json_array_size(results))));

  json_t *invocation =
      json_pack("{s:b, s:o}", "executionSuccessful", report->summary.unchecked == 0,
                "toolExecutionNotifications", notifications);
  json_t *run =
      json_pack("{s:o, s:[o], s:s, s:o}", "tool", tool_of(&report->coverage), "invocations",
                invocation, "columnKind", "unicodeCodePoints", "results", results);
  json_add_document(&report->page.text, json_pack("{s:s, s:s, s:[o]}", "$schema", SCHEMA, "version",
                                                  "2.1.0", "runs", run));
}

const ReportFormat report_sarif = {
    .name = "sarif", .state_size = sizeof(SarifState), .add_file = add_file, .finish = finish};
