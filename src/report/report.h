/* The model of src/report: the report of one run of magilint.
 *
 * The caller checks each file and adds the result here, in order. This module keeps the totals and
 * the coverage, and hands the file to a *format*, which is a table of functions in a file of its
 * own. A format appends its text to `page` as early as it can, and the caller writes that out and
 * empties it. So the text report appears file by file, while JSON appears at the end. */
#pragma once

#include "base/map.h"
#include "base/style.h"
#include "engine/check.h"

typedef struct {
  const char *path;
  CheckResult result; /* its failure is set when it could not be checked to its end */
  Severity fail_on;
  void *observed; /* the context of the format's observer */
} CheckedFile;

typedef struct {
  uint64_t files;   /* the unchecked ones included, the skipped ones not */
  uint64_t checked; /* of those, at least in part */
  uint64_t unchecked, failing, cut, skipped;
  uint64_t skipped_logs; /* those of the skipped files that look like protocol traffic */
  uint64_t frames;
  uint64_t findings[SEVERITY_ERROR + 1]; /* the omitted ones included */
  uint64_t omitted, expected, baselined;
  uint64_t unneeded; /* entries of baselines; the caller counts them */
  Map protocols;     /* a uint64_t count of files, by name */
} Summary;

typedef struct {
  const Rule *rule;
  uint64_t exercised, found;
  uint64_t files; /* that exercised it */
} RuleCoverage;

typedef struct Report Report;

/* Only `name` and `finish` are required. */
typedef struct {
  const char *name;
  bool shows_coverage; /* on request */
  bool needs_coverage; /* always */
  size_t state_size;   /* Report.state starts as this many zeroed bytes */

  /* For a format that needs more than findings. Any thread may call these two. */
  Observer (*observer_new)(void);
  void (*observer_free)(void *context);

  /* In a live report, each finding as it is made, ahead of add_file. */
  void (*add_finding)(Report *report, const char *path, const Finding *finding);
  /* The file lasts only for this call, and its rules and program until `finish`. */
  void (*add_file)(Report *report, const CheckedFile *file);
  /* A file that was passed over, being no trace. */
  void (*add_skipped)(Report *report, const char *path);
  /* Also frees what the state holds. */
  void (*finish)(Report *report);
} ReportFormat;

/* Zero it, then set the members down to `page`. */
struct Report {
  const ReportFormat *format;
  bool wants_coverage;
  bool is_live; /* --follow */
  bool is_test; /* --test */
  Page page;

  Summary summary;
  Map coverage; /* RuleCoverage of each rule that was enabled for some file, by id */
  void *state;  /* the format's own */
};

extern const ReportFormat report_text, report_json, report_sarif, report_junit, report_github;

void report_start(Report *report);
void report_add_finding(Report *report, const char *path, const Finding *finding);
void report_add_file(Report *report, const CheckedFile *file);
void report_add_skipped(Report *report, const char *path);

/* Completes the page, and frees all else but the summary's counts. */
void report_finish(Report *report);

/* The line that closes a report for people. */
void report_add_summary(Report *report);
