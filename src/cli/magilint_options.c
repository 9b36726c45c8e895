#include "cli/magilint_options.h"

#include "cli/config_options.h"
#include "html/html.h"

enum { MOST_JOBS = 1024 };

static const ReportFormat *const report_formats[] = {
    &report_text, &report_json, &report_sarif, &report_junit, &report_github, &report_html, NULL,
};

static bool take_enable(void *target, const char *glob) {
  Settings *settings = &((LintOptions *)target)->config.settings;
  VEC_PUSH(&settings->changes, (RuleChange){CHANGE_ENABLE, glob, .origin = "--enable"});
  return true;
}

static bool take_disable(void *target, const char *glob) {
  Settings *settings = &((LintOptions *)target)->config.settings;
  VEC_PUSH(&settings->changes, (RuleChange){CHANGE_DISABLE, glob, .origin = "--disable"});
  return true;
}

static bool take_trace_rule(void *target, const char *glob) {
  ConfigFlags *flags = &((LintOptions *)target)->config;
  VEC_PUSH(&flags->settings.changes, (RuleChange){CHANGE_TRACE, glob, .origin = "--trace-rule"});
  flags->traces_rules = true;
  return true;
}

static bool take_jobs(void *target, const char *text) {
  LintOptions *options = target;
  char *end;
  options->jobs = strtoul(text, &end, 10);
  return char_is_digit(*text) && !*end && options->jobs >= 1 && options->jobs <= MOST_JOBS;
}

static bool take_format(void *target, const char *name) {
  const ReportFormat *const *format = report_formats;
  while (*format && strcmp((*format)->name, name) != 0)
    format++;
  ((LintOptions *)target)->format = *format;
  return *format;
}

static bool take_fail_on(void *target, const char *name) {
  Settings *settings = &((LintOptions *)target)->config.settings;
  settings->has_fail_on = true;
  return severity_from_name(str_from(name), &settings->fail_on);
}

static bool take_list_rules(void *target, const char *value) {
  (void)value;
  ((LintOptions *)target)->action = LINT_LIST_RULES;
  return true;
}

static bool take_explain(void *target, const char *rule) {
  LintOptions *options = target;
  options->action = LINT_EXPLAIN;
  /* It goes ahead of the other operands, which are further rules. */
  Words *rules = &options->arguments.operands;
  VEC_PUSH(rules, rule);
  for (size_t i = rules->count - 1; i > options->explain_count; i--)
    rules->items[i] = rules->items[i - 1];
  rules->items[options->explain_count++] = rule;
  return true;
}

static const Option rule_options[] = {
    {"enable", "RULES", "turn rules on: an id, a pack, or a glob such as 'mcp/*'", take_enable},
    {"disable", "RULES", "turn rules off; the last flag that matches a rule wins", take_disable,
     .details = "Like `--enable`, it filters the report, and never changes what other rules see."},
    {"side", "SIDE", "report only the faults of one side: %s", STORES_SIDE(LintOptions, only_side),
     .choices = "client backend"},
    {0},
};

static const Option input_options[] = {
    {"skip-unknown", NULL, "pass over named files that are no trace",
     SETS(LintOptions, skips_unknown),
     .details = "That is always done within a folder. Checking nothing is then fine."},
    {"follow", NULL, "check one trace as it grows, until it ends or Ctrl-C",
     SETS(LintOptions, follows),
     .details = "The file is waited for, and its name is followed across rotation."},
    {"together", NULL, "take the inputs as successive connections of one client and backend",
     SETS(LintOptions, is_together),
     .details = "Rules about reconnects then see them all. They are checked in order of start "
                "time, and those that have none follow in order of name."},
    {"test", NULL, "compare the findings with each example's \"expect\" marks",
     SETS(LintOptions, is_test)},
    {"jobs", "N", "check N files at once (default: one a core)", take_jobs, .letter = 'j',
     .expects = "a number from 1 to 1024", .details = "The report is the same for any N."},
    {0},
};

static const Option report_options[] = {
    {"format", "FORMAT", "%s", take_format, .choices = "text json sarif junit github html",
     .usual = "text"},
    {"output", "FILE", "write the report to FILE", STORES_OUTPUT(LintOptions, output),
     .letter = 'o', .expects = "a path", .details = "It never replaces an input."},
    {"fail-on", "LEVEL", "the mildest that fails: %s", take_fail_on,
     .choices = "error warning note", .usual = "error"},
    {"coverage", NULL, "show which rules were exercised, and which never were",
     SETS(LintOptions, wants_coverage), .details = "The format must be text or json."},
    {"fail-unexercised", NULL, "fail if a rule of your own packs was never exercised",
     SETS(LintOptions, fails_unexercised),
     .details = "The status is then 1. Rules that are off do not count."},
    {"trace-rule", "RULE", "show each test of a rule, or why there was none", take_trace_rule,
     .details = "It goes to standard error, and takes a glob too."},
    {0},
};

static const Option baseline_options[] = {
    BASELINE_OPTIONS(LintOptions),
    {"write-baseline", "FILE", "list today's findings in FILE, so that only new ones fail",
     STORES(LintOptions, new_baseline), .expects = "a path",
     .details = "FILE is replaced at once, and only if every input could be checked."},
    {0},
};

static const Option other_options[] = {
    {"list-rules", NULL, "list all rules, or those that match", take_list_rules},
    {"explain", "RULE", "say why a rule exists and what it rests on", take_explain,
     .details = "Like `--list-rules`, it takes `--format json`."},
    {0},
};

static const OptionGroup groups[] = {
    {NULL, "Rules", config_options, offsetof(LintOptions, config)},
    {NULL, NULL, rule_options},
    {NULL, "Inputs", input_options},
    {NULL, "Report", report_options},
    {NULL, "Known findings", baseline_options},
    {NULL, "Instead of a check", other_options},
};

static const char above[] = "Usage: magilint [OPTION]... PATH...\n"
                            "       magilint --list-rules [GLOB]...\n"
                            "       magilint --explain RULE\n"
                            "\n"
                            "Check traces and fixtures against the rules of their protocol.\n"
                            "A PATH is a file, a folder to search, or - for standard input.\n";

static const char below[] =
    "Exit status: 0 passed, 1 findings, 2 something could not be checked.\n"
    "\n"
    "Examples:\n"
    "  magilint trace.zst                         check a recording\n"
    "  magilint --follow trace.zst                watch one as it is made\n"
    "  magilint --enable secrets fixtures/        check a folder, for secrets too\n"
    "  magilint --write-baseline known.json .     accept today's findings\n"
    "  magilint --coverage fixtures/              see what no fixture tests\n"
    "  magilint --format html -o t.html trace.zst draw the conversation\n"
    "  magilint --explain magi/seq-order          read about a rule\n";

static const CommandLine command_line = {"magilint", above, below, groups, COUNT_OF(groups)};

static bool verify_together(const LintOptions *options, Failure *failure) {
  if (options->action != LINT_CHECK)
    return options->format == &report_text || options->format == &report_json ||
           fail(failure, "rules are shown as text or json, not %s", options->format->name);
  if (options->arguments.operands.count == 0)
    return fail(failure,
                "name a file or folder to check, or - for standard input (see magilint --help)");
  if (options->follows && options->arguments.operands.count > 1)
    return fail(failure, "--follow takes one trace");
  if (options->follows && options->is_together)
    return fail(failure, "--follow and --together cannot be used together");
  if (options->follows && options->is_test)
    return fail(failure, "--follow and --test cannot be used together");
  if (options->wants_coverage && !options->format->shows_coverage)
    return fail(failure, "--coverage is shown as text or json, not %s", options->format->name);
  return true;
}

/* The baseline that is written is the run's baseline, which is thus no input, but it hides nothing
 * until the findings have been put in it. */
static bool take_new_baseline(LintOptions *options, Failure *failure) {
  if (!options->new_baseline)
    return true;
  const char *other = options->config.settings.baseline_path ? "--baseline"
                      : options->follows                     ? "--follow"
                      : options->is_test                     ? "--test"
                                                             : NULL;
  if (other)
    return fail(failure, "--write-baseline and %s cannot be used together", other);
  if (strcmp(options->new_baseline, "-") == 0)
    return fail(failure, "--write-baseline needs a file, since its paths are relative to it");
  options->config.settings.baseline_path = options->new_baseline;
  options->config.no_baseline = true;
  return true;
}

bool lint_options_parse(LintOptions *options, int argc, char **argv, Failure *failure) {
  *options = (LintOptions){.format = &report_text};
  if (!options_parse(&command_line, argc, argv, options, &options->arguments, failure))
    return false;
  if (options->arguments.answer.size)
    return true;
  arguments_take_rest(&options->arguments);
  return config_options_verify(&options->config, failure) && verify_together(options, failure) &&
         take_new_baseline(options, failure);
}

void lint_options_free(LintOptions *options) {
  arguments_free(&options->arguments);
  settings_free(&options->config.settings);
}
