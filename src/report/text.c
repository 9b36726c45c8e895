/* The report for a person. */
#include <inttypes.h>

#include "base/text.h"
#include "engine/diagnostic.h"
#include "report/report.h"

enum { SHOWN_IN_FULL = 3, FOLDED_LINES_NAMED = 5 };

/* The findings of one rule and severity in one file. */
typedef struct {
  const Rule *rule;
  Severity severity;
  uint64_t count;
  uint64_t lines[FOLDED_LINES_NAMED]; /* of the first that are not shown in full */
} Repeats;

typedef struct {
  Map repeats;
} TextReport;

static Repeats *count_repeat(Report *report, const Finding *finding) {
  TextReport *state = report->state;
  Buf key = {0};
  buf_printf(&key, "%s %s", severity_name(finding->severity), finding->rule->id);
  Repeats *repeats = MAP_PUT(&state->repeats, buf_str(&key), Repeats);
  buf_free(&key);
  repeats->rule = finding->rule;
  repeats->severity = finding->severity;
  if (repeats->count >= SHOWN_IN_FULL && repeats->count < SHOWN_IN_FULL + FOLDED_LINES_NAMED)
    repeats->lines[repeats->count - SHOWN_IN_FULL] = finding->location.line;
  repeats->count++;
  return repeats;
}

/* A repeat cannot wait to be folded when someone is watching, so it gets one line. */
static void add_finding(Report *report, const char *path, const Finding *finding) {
  Page *page = &report->page;
  if (count_repeat(report, finding)->count <= SHOWN_IN_FULL) {
    diagnostic_add(page, path, finding);
    page_end_line(page);
  } else if (report->is_live) {
    diagnostic_add_location(page, path, finding->location);
    diagnostic_add_headline(page, finding);
    page_end_line(page);
  }
}

static void add_folded(Page *page, const char *path, const Repeats *repeats) {
  uint64_t count = repeats->count - SHOWN_IN_FULL;
  diagnostic_add_location(page, path, (Location){0});
  page_printf(page, severity_style(repeats->severity), "%" PRIu64 " more %s%s", count,
              severity_name(repeats->severity), text_plural(count));
  page_printf(page, STYLE_PLAIN, " at line%s ", text_plural(count));
  for (size_t i = 0; i < MIN_OF(count, FOLDED_LINES_NAMED); i++)
    page_printf(page, STYLE_PLAIN, "%s%" PRIu64, i ? ", " : "", repeats->lines[i]);
  page_add(page, STYLE_PLAIN, count > FOLDED_LINES_NAMED ? STR(", …") : STR(""));
  page_printf(page, STYLE_DIM, " [%s]", repeats->rule->id);
  page_end_line(page);
}

static void add_omitted(Page *page, const CheckedFile *file) {
  VEC_EACH (tally, &file->result.tallies) {
    const Rule *rule = (*tally)->rule;
    uint64_t count = tally_omitted(*tally, SEVERITY_NOTE);
    if (!count)
      continue;
    diagnostic_add_location(page, file->path, (Location){0});
    page_printf(page, STYLE_PLAIN, "%" PRIu64 " further finding%s omitted", count,
                text_plural(count));
    page_printf(page, STYLE_DIM, " [%s]", rule->id);
    page_end_line(page);
  }
}

static void add_file(Report *report, const CheckedFile *file) {
  TextReport *state = report->state;
  Page *page = &report->page;
  for (size_t i = 0; !report->is_live && i < file->result.findings.count; i++)
    add_finding(report, file->path, &file->result.findings.items[i]);

  size_t size_before = page->text.size;
  for (MapEntry *entry = state->repeats.oldest; entry && !report->is_live; entry = entry->newer) {
    const Repeats *repeats = map_block(entry);
    if (repeats->count > SHOWN_IN_FULL)
      add_folded(page, file->path, repeats);
  }
  add_omitted(page, file);
  if (page->text.size > size_before)
    page_end_line(page);
  map_free(&state->repeats);
}

static void add_exercised(Page *page, const Map *rules) {
  page_printf(page, STYLE_DIM, "  %10s %7s %6s  %s", "tested", "found", "files", "rule");
  page_end_line(page);
  for (MapEntry *entry = rules->oldest; entry; entry = entry->newer) {
    const RuleCoverage *coverage = map_block(entry);
    if (!coverage->exercised)
      continue;
    page_printf(page, STYLE_PLAIN, "  %10" PRIu64 " %7" PRIu64 " %6" PRIu64 "  %s",
                coverage->exercised, coverage->found, coverage->files, coverage->rule->id);
    page_end_line(page);
  }
}

static void add_never_exercised(Page *page, const Map *rules, int id_width) {
  for (MapEntry *entry = rules->oldest; entry; entry = entry->newer) {
    const RuleCoverage *coverage = map_block(entry);
    if (coverage->exercised)
      continue;
    page_printf(page, STYLE_PLAIN, "  %-*s  ", id_width, coverage->rule->id);
    page_add(page, STYLE_DIM, str_from(coverage->rule->title));
    page_end_line(page);
  }
}

static void add_coverage(Page *page, const Map *rules) {
  unsigned idle = 0;
  int id_width = 0;
  for (MapEntry *entry = rules->oldest; entry; entry = entry->newer) {
    if (((RuleCoverage *)map_block(entry))->exercised)
      continue;
    idle++;
    id_width = MAX_OF(id_width, (int)entry->key_size);
  }
  page_printf(page, STYLE_BOLD, "Exercised: %u of %u rules", rules->count - idle, rules->count);
  page_end_line(page);
  add_exercised(page, rules);
  if (idle) {
    page_end_line(page);
    page_printf(page, STYLE_BOLD, "Never exercised: %u rule%s", idle, text_plural(idle));
    page_end_line(page);
    add_never_exercised(page, rules, id_width);
  }
  page_end_line(page);
}

static void finish(Report *report) {
  if (report->wants_coverage && report->coverage.count)
    add_coverage(&report->page, &report->coverage);
  report_add_summary(report);
}

const ReportFormat report_text = {.name = "text",
                                  .shows_coverage = true,
                                  .state_size = sizeof(TextReport),
                                  .add_finding = add_finding,
                                  .add_file = add_file,
                                  .finish = finish};
