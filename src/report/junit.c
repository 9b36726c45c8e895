/* JUnit XML: a suite for each file, with a case for each rule that it exercised or broke. */
#include <inttypes.h>

#include "base/text.h"
#include "engine/diagnostic.h"
#include "report/report.h"

typedef struct {
  Buf xml;
  uint64_t tests, failures, errors;
} Cases;

/* The findings of one rule in one file. */
typedef struct {
  Page text;
  const Finding *first_failing;
} RuleOutcome;

/* `text` is safe already, so XML can hold each of its characters. */
static void add_escaped(Buf *out, Str text) {
  for (size_t i = 0; i < text.size; i++) {
    const char *special = strchr("<>&\"", text.data[i]);
    if (!special)
      buf_add_char(out, text.data[i]);
    else if (*special == '<' || *special == '>')
      buf_add(out, *special == '<' ? STR("&lt;") : STR("&gt;"));
    else
      buf_add(out, *special == '&' ? STR("&amp;") : STR("&quot;"));
  }
}

static void add_attribute(Buf *out, const char *name, Str value) {
  Buf safe = {0};
  text_add_safe(&safe, value);
  buf_printf(out, " %s=\"", name);
  add_escaped(out, buf_str(&safe));
  buf_add_char(out, '"');
  buf_free(&safe);
}

static void add_counts(Buf *out, const Cases *cases) {
  buf_printf(out, " tests=\"%" PRIu64 "\" failures=\"%" PRIu64 "\" errors=\"%" PRIu64 "\">\n",
             cases->tests, cases->failures, cases->errors);
}

static void open_case(Cases *cases, const char *path, const char *name) {
  cases->tests++;
  buf_add(&cases->xml, STR("    <testcase"));
  add_attribute(&cases->xml, "classname", str_from(path));
  add_attribute(&cases->xml, "name", str_from(name));
}

/* Findings that are too mild to fail the run are the output of a case that passed. */
static void add_rule_case(Cases *cases, const CheckedFile *file, const RuleTally *tally,
                          RuleOutcome *outcome) {
  const Rule *rule = tally->rule;
  Buf *out = &cases->xml;
  open_case(cases, file->path, rule->id);
  if (!outcome->text.text.size) {
    buf_add(out, STR("/>\n"));
    return;
  }
  uint64_t omitted = tally_omitted(tally, SEVERITY_NOTE);
  if (omitted)
    buf_printf(&outcome->text.text, "%" PRIu64 " further finding%s omitted\n", omitted,
               text_plural(omitted));
  bool is_failing = outcome->first_failing || tally_omitted(tally, file->fail_on);
  const char *element = is_failing ? "failure" : "system-out";
  buf_printf(out, ">\n      <%s", element);
  if (is_failing) {
    const Finding *first = outcome->first_failing;
    add_attribute(out, "message", first ? first->message : str_from(rule->title));
    add_attribute(out, "type", str_from(severity_name(first ? first->severity : file->fail_on)));
    cases->failures++;
  }
  buf_add_char(out, '>');
  add_escaped(out, buf_str(&outcome->text.text));
  buf_printf(out, "</%s>\n    </testcase>\n", element);
}

static void add_rule_cases(Cases *cases, const CheckedFile *file) {
  const CheckResult *result = &file->result;
  Map outcomes = {0}; /* by rule id */
  VEC_EACH (finding, &result->findings) {
    RuleOutcome *outcome = MAP_PUT(&outcomes, str_from(finding->rule->id), RuleOutcome);
    diagnostic_add(&outcome->text, file->path, finding);
    if (!outcome->first_failing && finding->severity >= file->fail_on)
      outcome->first_failing = finding;
  }
  VEC_EACH (each, &result->tallies) {
    const RuleTally *tally = *each;
    RuleOutcome *outcome = MAP_PUT(&outcomes, str_from(tally->rule->id), RuleOutcome);
    if (tally->setting.is_enabled && (tally->exercised || tally->found))
      add_rule_case(cases, file, tally, outcome);
    buf_free(&outcome->text.text);
  }
  map_free(&outcomes);
}

static void add_file(Report *report, const CheckedFile *file) {
  Cases cases = {0};
  if (file->result.program)
    add_rule_cases(&cases, file);
  if (file->result.failure.message) {
    open_case(&cases, file->path, "input");
    buf_add(&cases.xml, STR(">\n      <error"));
    add_attribute(&cases.xml, "message", str_from(file->result.failure.message));
    buf_add(&cases.xml, STR("/>\n    </testcase>\n"));
    cases.errors++;
  }

  Cases *all = report->state;
  buf_add(&all->xml, STR("  <testsuite"));
  add_attribute(&all->xml, "name", str_from(file->path));
  add_counts(&all->xml, &cases);
  buf_add(&all->xml, buf_str(&cases.xml));
  buf_add(&all->xml, STR("  </testsuite>\n"));
  all->tests += cases.tests;
  all->failures += cases.failures;
  all->errors += cases.errors;
  buf_free(&cases.xml);
}

static void finish(Report *report) {
  Cases *all = report->state;
  Buf *out = &report->page.text;
  buf_add(out, STR("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"magilint\""));
  add_counts(out, all);
  buf_add(out, buf_str(&all->xml));
  buf_add(out, STR("</testsuites>\n"));
  buf_free(&all->xml);
}

const ReportFormat report_junit = {.name = "junit",
                                   .needs_coverage = true,
                                   .state_size = sizeof(Cases),
                                   .add_file = add_file,
                                   .finish = finish};
