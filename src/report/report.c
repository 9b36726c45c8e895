#include "report/report.h"

#include <inttypes.h>

#include "base/text.h"
#include "engine/diagnostic.h"

void report_start(Report *report) {
  report->state = mem_zeroed(1, MAX_OF(report->format->state_size, 1));
}

void report_add_finding(Report *report, const char *path, const Finding *finding) {
  if (report->format->add_finding)
    report->format->add_finding(report, path, finding);
}

static void count_rules(Report *report, const CheckResult *result) {
  VEC_EACH (each, &result->tallies) {
    const RuleTally *tally = *each;
    if (!tally->setting.is_enabled)
      continue;
    RuleCoverage *coverage = MAP_PUT(&report->coverage, str_from(tally->rule->id), RuleCoverage);
    coverage->rule = tally->rule;
    coverage->exercised += MAX_OF(tally->exercised, tally->found);
    coverage->found += tally->found;
    coverage->files += tally->exercised || tally->found;
    for (Severity severity = SEVERITY_NOTE; severity <= SEVERITY_ERROR; severity++) {
      report->summary.findings[severity] += tally->omitted[severity];
      report->summary.omitted += tally->omitted[severity];
    }
  }
}

void report_add_file(Report *report, const CheckedFile *file) {
  const CheckResult *result = &file->result;
  Summary *summary = &report->summary;
  bool is_failing = result_omitted(result, file->fail_on) > 0;
  for (size_t i = 0; i < result->findings.count; i++) {
    summary->findings[result->findings.items[i].severity]++;
    is_failing |= result->findings.items[i].severity >= file->fail_on;
  }
  summary->files++;
  summary->failing += is_failing;
  summary->unchecked += result->status != CHECK_DONE;
  summary->cut += result->status == CHECK_DONE && result->facts.ending == ENDING_CUT;
  summary->frames += result->frames;
  summary->expected += result->expected;
  summary->baselined += result->baselined;
  if (result->program) {
    summary->checked++;
    VEC_EACH (protocol, &result->protocols)
      if ((*protocol)->program == result->program || protocol_name((*protocol)->program))
        ++*MAP_PUT(&summary->protocols, str_from(program_name((*protocol)->program)), uint64_t);
    count_rules(report, result);
  }
  if (report->format->add_file)
    report->format->add_file(report, file);
}

void report_add_skipped(Report *report, const char *path) {
  report->summary.skipped++;
  if (report->format->add_skipped)
    report->format->add_skipped(report, path);
}

void report_finish(Report *report) {
  report->format->finish(report);
  map_free(&report->summary.protocols);
  map_free(&report->coverage);
  free(report->state);
}

static void add_count(Page *page, Style style, uint64_t count, const char *noun) {
  page_printf(page, style, "%" PRIu64 " %s%s", count, noun, text_plural(count));
}

static void add_protocols(Page *page, const Map *protocols, uint64_t files) {
  for (MapEntry *entry = protocols->oldest; entry; entry = entry->newer) {
    page_add(page, STYLE_PLAIN, entry->older ? STR(", ") : STR(" ("));
    if (protocols->count > 1 && files > 1)
      page_printf(page, STYLE_PLAIN, "%" PRIu64 " ", *(uint64_t *)map_block(entry));
    page_add(page, STYLE_PLAIN, map_key(entry));
  }
  page_add(page, STYLE_PLAIN, STR("): "));
}

static void add_verdict(Page *page, const Summary *summary) {
  bool has_any = false;
  for (int severity = SEVERITY_ERROR; severity >= SEVERITY_NOTE; severity--) {
    if (!summary->findings[severity])
      continue;
    page_add(page, STYLE_PLAIN, has_any ? STR(", ") : STR(""));
    add_count(page, severity_style(severity), summary->findings[severity], severity_name(severity));
    has_any = true;
  }
  if (!has_any)
    page_add(page, summary->unchecked ? STYLE_PLAIN : STYLE_GREEN, STR("no findings"));
}

static void add_test_verdict(Page *page, const Summary *summary) {
  if (summary->failing) {
    add_count(page, STYLE_RED, summary->failing, "example");
    page_add(page, STYLE_RED, STR(" failed"));
  } else {
    page_add(page, summary->unchecked ? STYLE_PLAIN : STYLE_GREEN, STR("no example failed"));
  }
}

static void add_remark(Page *page, Style style, uint64_t count, const char *noun,
                       const char *remark) {
  if (!count)
    return;
  page_add(page, STYLE_PLAIN, STR("; "));
  add_count(page, style, count, noun);
  page_printf(page, style, " %s", remark);
}

void report_add_summary(Report *report) {
  const Summary *summary = &report->summary;
  Page *page = &report->page;
  uint64_t checked = summary->checked;
  if (!checked) {
    page_add(page, STYLE_PLAIN, STR("Checked nothing"));
  } else {
    page_add(page, STYLE_PLAIN, STR("Checked "));
    add_count(page, STYLE_PLAIN, checked, "file");
    page_add(page, STYLE_PLAIN, STR(", "));
    add_count(page, STYLE_PLAIN, summary->frames, "frame");
    add_protocols(page, &summary->protocols, checked);
    (report->is_test ? add_test_verdict : add_verdict)(page, summary);
  }
  add_remark(page, STYLE_PLAIN, summary->expected, "finding", "as expected");
  add_remark(page, STYLE_PLAIN, summary->baselined, "finding", "in the baseline");
  if (summary->unneeded) {
    page_add(page, STYLE_PLAIN, STR("; "));
    page_printf(page, STYLE_YELLOW, "%" PRIu64 " baseline %s no longer needed", summary->unneeded,
                summary->unneeded == 1 ? "entry" : "entries");
  }
  add_remark(page, STYLE_PLAIN, report->is_test ? 0 : summary->cut, "trace", "cut short");
  add_remark(page, STYLE_PLAIN, summary->skipped - summary->skipped_logs, "file", "skipped");
  add_remark(page, STYLE_YELLOW, summary->skipped_logs, "likely log", "left unchecked");
  uint64_t unread = summary->files - checked;
  add_remark(page, STYLE_RED, summary->unchecked - unread, "file", "checked only in part");
  add_remark(page, STYLE_RED, unread, "file", "could not be checked");
  page_end_line(page);
}
