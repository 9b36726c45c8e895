/* The report for scripts. doc/magilint.md describes each member. */
#include "report/report.h"
#include "json/output.h"

typedef struct {
  json_t *files, *skipped;
} JsonState;

static json_t *related_of(const Finding *finding) {
  json_t *list = json_array();
  for (size_t i = 0; i < finding->related_count; i++) {
    const Related *related = &finding->related[i];
    json_t *object = json_object();
    if (related->path)
      json_object_set_new(object, "path", json_of_text(related->path));
    json_object_set_new(object, "frame", json_of_ordinal(related->location.frame));
    json_object_set_new(object, "line", json_of_ordinal(related->location.line));
    json_object_set_new(object, "column", json_of_ordinal(related->location.column));
    json_object_set_new(object, "message", json_of_str(related->message));
    json_array_append_new(list, object);
  }
  return list;
}

static json_t *finding_of(const Finding *finding) {
  json_t *object = json_object();
  json_object_set_new(object, "rule", json_of_text(finding->rule->id));
  json_object_set_new(object, "severity", json_string(severity_name(finding->severity)));
  json_object_set_new(object, "side", json_of_text(side_name(finding->side)));
  json_object_set_new(object, "connection", json_of_name(finding->conn));
  json_object_set_new(object, "frame", json_of_ordinal(finding->location.frame));
  json_object_set_new(object, "line", json_of_ordinal(MAX_OF(finding->location.line, 1)));
  json_object_set_new(object, "column", json_of_ordinal(MAX_OF(finding->location.column, 1)));
  json_object_set_new(object, "pointer",
                      finding->pointer.data ? json_of_str(finding->pointer) : json_null());
  json_object_set_new(object, "label", json_of_name(finding->label));
  json_object_set_new(object, "message", json_of_str(finding->message));
  json_object_set_new(object, "related", related_of(finding));
  return object;
}

static json_t *omitted_by_rule(const CheckedFile *file) {
  json_t *counts = json_object();
  VEC_EACH (tally, &file->result.tallies) {
    const Rule *rule = (*tally)->rule;
    uint64_t count = tally_omitted(*tally, SEVERITY_NOTE);
    if (count)
      json_set_count(counts, rule->id, count);
  }
  return counts;
}

static json_t *list_in(json_t **slot) {
  if (!*slot)
    *slot = json_array();
  return *slot;
}

static void add_skipped(Report *report, const char *path) {
  JsonState *state = report->state;
  json_array_append_new(list_in(&state->skipped), json_of_text(path));
}

static void add_file(Report *report, const CheckedFile *file) {
  JsonState *state = report->state;
  const CheckResult *result = &file->result;
  json_t *findings = json_array();
  for (size_t i = 0; i < result->findings.count; i++)
    json_array_append_new(findings, finding_of(&result->findings.items[i]));

  json_t *object = json_object();
  json_object_set_new(object, "path", json_of_text(file->path));
  json_object_set_new(object, "protocol",
                      json_of_text(result->program ? program_name(result->program) : NULL));
  json_set_count(object, "frames", result->frames);
  json_object_set_new(object, "end", json_string(ending_name(result->facts.ending)));
  json_object_set_new(object, "connections", result_connections_json(result));
  json_object_set_new(object, "error", json_of_text(result->failure.message));
  json_object_set_new(object, "findings", findings);
  json_set_count(object, "expected", result->expected);
  if (result->baselined)
    json_set_count(object, "baselined", result->baselined);
  json_set_count(object, "omitted", result_omitted(result, SEVERITY_NOTE));
  json_object_set_new(object, "omitted_by_rule", omitted_by_rule(file));
  json_array_append_new(list_in(&state->files), object);
}

static json_t *coverage_of(const Map *rules) {
  json_t *list = json_array();
  for (MapEntry *entry = rules->oldest; entry; entry = entry->newer) {
    const RuleCoverage *coverage = map_block(entry);
    json_t *object = json_pack("{s:s}", "rule", coverage->rule->id);
    json_set_count(object, "exercised", coverage->exercised);
    json_set_count(object, "found", coverage->found);
    json_set_count(object, "files", coverage->files);
    json_array_append_new(list, object);
  }
  return list;
}

static json_t *summary_of(const Summary *summary) {
  json_t *object = json_object();
  json_set_count(object, "errors", summary->findings[SEVERITY_ERROR]);
  json_set_count(object, "warnings", summary->findings[SEVERITY_WARNING]);
  json_set_count(object, "notes", summary->findings[SEVERITY_NOTE]);
  json_set_count(object, "omitted", summary->omitted);
  json_set_count(object, "expected", summary->expected);
  json_set_count(object, "files", summary->files);
  json_set_count(object, "frames", summary->frames);
  json_set_count(object, "unchecked", summary->unchecked);
  json_set_count(object, "skipped", summary->skipped);
  if (summary->skipped_logs)
    json_set_count(object, "skipped_logs", summary->skipped_logs);
  if (summary->baselined)
    json_set_count(object, "baselined", summary->baselined);
  if (summary->unneeded)
    json_set_count(object, "baseline_unneeded", summary->unneeded);
  return object;
}

static void finish(Report *report) {
  JsonState *state = report->state;
  json_t *document = json_pack("{s:i, s:o, s:o}", "version", 1, "files", list_in(&state->files),
                               "skipped", list_in(&state->skipped));
  if (report->wants_coverage)
    json_object_set_new(document, "coverage", coverage_of(&report->coverage));
  json_object_set_new(document, "summary", summary_of(&report->summary));
  json_add_document(&report->page.text, document);
}

const ReportFormat report_json = {.name = "json",
                                  .shows_coverage = true,
                                  .state_size = sizeof(JsonState),
                                  .add_file = add_file,
                                  .add_skipped = add_skipped,
                                  .finish = finish};
