#include "cli/magilint_options.h"

#include <getopt.h>

#include "base/nearest.h"
#include "html/html.h"

enum { MOST_JOBS = 1024 };

const char lint_help[] =
    "Usage: magilint [OPTION]... PATH...\n"
    "       magilint --list-rules [GLOB]...\n"
    "       magilint --explain RULE\n"
    "\n"
    "Check traces and fixtures against the rules of their protocol.\n"
    "A PATH is a file, a folder to search, or - for standard input.\n"
    "\n"
    "Rules:\n"
    "  --protocol PACK    use this pack instead of detecting the protocol\n"
    "  --rules PATH       load a pack of your own, from a .rules file or a folder\n"
    "  --enable GLOB      turn rules on: an id, a pack, or a glob such as 'mcp/*'\n"
    "  --disable GLOB     turn rules off; the last flag that matches a rule wins\n"
    "  --side SIDE        report only the faults of the client, or of the backend\n"
    "  --config FILE      use FILE instead of the nearest " CONFIG_NAME "\n"
    "  --no-config        use no config\n"
    "\n"
    "Inputs:\n"
    "  --skip-unknown     pass over named files that are no trace\n"
    "  --follow           check one trace as it grows, until it ends or Ctrl-C\n"
    "  --test             compare the findings with each example's \"expect\" marks\n"
    "  -j, --jobs N       check N files at once (default: one a core)\n"
    "\n"
    "Report:\n"
    "  --format FORMAT    text (default), json, sarif, junit, github or html\n"
    "  -o, --output FILE  write the report to FILE\n"
    "  --fail-on LEVEL    the mildest that fails: error (default), warning or note\n"
    "  --coverage         show which rules were exercised, and which never were\n"
    "\n"
    "  --list-rules       list all rules, or those that match\n"
    "  --explain RULE     say why a rule exists and what it rests on\n"
    "  -h, --help         show this help\n"
    "  --version          show the version\n"
    "\n"
    "Exit status: 0 passed, 1 findings, 2 something could not be checked.\n"
    "\n"
    "Examples:\n"
    "  magilint trace.zst                         check a recording\n"
    "  magilint --follow trace.zst                watch one as it is made\n"
    "  magilint --enable secrets fixtures/        check a folder, for secrets too\n"
    "  magilint --coverage fixtures/              see what no fixture tests\n"
    "  magilint --format html -o t.html trace.zst draw the conversation\n"
    "  magilint --explain magi/seq-order          read about a rule\n";

enum {
  FLAG_PROTOCOL = 256,
  FLAG_RULES,
  FLAG_ENABLE,
  FLAG_DISABLE,
  FLAG_SIDE,
  FLAG_CONFIG,
  FLAG_NO_CONFIG,
  FLAG_SKIP_UNKNOWN,
  FLAG_FOLLOW,
  FLAG_TEST,
  FLAG_FORMAT,
  FLAG_FAIL_ON,
  FLAG_COVERAGE,
  FLAG_LIST_RULES,
  FLAG_EXPLAIN,
  FLAG_VERSION,
};

static const struct option flags[] = {
    {"protocol", required_argument, NULL, FLAG_PROTOCOL},
    {"rules", required_argument, NULL, FLAG_RULES},
    {"enable", required_argument, NULL, FLAG_ENABLE},
    {"disable", required_argument, NULL, FLAG_DISABLE},
    {"side", required_argument, NULL, FLAG_SIDE},
    {"config", required_argument, NULL, FLAG_CONFIG},
    {"no-config", no_argument, NULL, FLAG_NO_CONFIG},
    {"skip-unknown", no_argument, NULL, FLAG_SKIP_UNKNOWN},
    {"follow", no_argument, NULL, FLAG_FOLLOW},
    {"test", no_argument, NULL, FLAG_TEST},
    {"jobs", required_argument, NULL, 'j'},
    {"format", required_argument, NULL, FLAG_FORMAT},
    {"output", required_argument, NULL, 'o'},
    {"fail-on", required_argument, NULL, FLAG_FAIL_ON},
    {"coverage", no_argument, NULL, FLAG_COVERAGE},
    {"list-rules", no_argument, NULL, FLAG_LIST_RULES},
    {"explain", required_argument, NULL, FLAG_EXPLAIN},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, FLAG_VERSION},
    {0},
};

static const ReportFormat *const report_formats[] = {
    &report_text, &report_json, &report_sarif, &report_junit, &report_github, &report_html, NULL,
};

static bool read_format(LintOptions *options, const char *name, Failure *failure) {
  Buf known = {0};
  options->format = NULL;
  for (const ReportFormat *const *format = report_formats; *format; format++) {
    if (strcmp((*format)->name, name) == 0)
      options->format = *format;
    buf_printf(&known, "%s%s", !known.size ? "" : format[1] ? ", " : " or ", (*format)->name);
  }
  if (!options->format)
    fail(failure, "--format takes %s, not \"%s\"", buf_cstr(&known), name);
  buf_free(&known);
  return options->format;
}

static bool read_jobs(LintOptions *options, const char *text, Failure *failure) {
  char *end;
  options->jobs = strtoul(text, &end, 10);
  return (char_is_digit(*text) && !*end && options->jobs >= 1 && options->jobs <= MOST_JOBS) ||
         fail(failure, "-j takes a number from 1 to %d, not \"%s\"", MOST_JOBS, text);
}

static bool read_side(LintOptions *options, const char *name, Failure *failure) {
  options->only_side = side_from_name(str_from(name));
  return side_peer(options->only_side) != SIDE_NONE ||
         fail(failure, "--side takes client or backend, not \"%s\"", name);
}

static bool read_fail_on(Settings *settings, const char *name, Failure *failure) {
  settings->has_fail_on = true;
  return severity_from_name(str_from(name), &settings->fail_on) ||
         fail(failure, "--fail-on takes error, warning or note, not \"%s\"", name);
}

static bool read_flag(LintOptions *options, int flag, const char *value, Failure *failure) {
  Settings *settings = &options->config.settings;
  switch (flag) {
  case FLAG_FORMAT:
    return read_format(options, value, failure);
  case 'j':
    return read_jobs(options, value, failure);
  case FLAG_SIDE:
    return read_side(options, value, failure);
  case FLAG_FAIL_ON:
    return read_fail_on(settings, value, failure);
  case FLAG_PROTOCOL:
    settings->protocol = value;
    settings->protocol_origin = "--protocol";
    break;
  case FLAG_RULES:
    VEC_PUSH(&settings->rule_paths, value);
    break;
  case FLAG_ENABLE:
    VEC_PUSH(&settings->changes, (RuleChange){CHANGE_ENABLE, value, .origin = "--enable"});
    break;
  case FLAG_DISABLE:
    VEC_PUSH(&settings->changes, (RuleChange){CHANGE_DISABLE, value, .origin = "--disable"});
    break;
  case FLAG_CONFIG:
    options->config.config_path = value;
    break;
  case FLAG_NO_CONFIG:
    options->config.no_config = true;
    break;
  case FLAG_SKIP_UNKNOWN:
    options->skips_unknown = true;
    break;
  case FLAG_FOLLOW:
    options->follows = true;
    break;
  case FLAG_TEST:
    options->is_test = true;
    break;
  case FLAG_COVERAGE:
    options->wants_coverage = true;
    break;
  case 'o':
    options->output = strcmp(value, "-") == 0 ? NULL : value;
    break;
  case FLAG_LIST_RULES:
    options->action = LINT_LIST_RULES;
    break;
  case FLAG_EXPLAIN:
    options->action = LINT_EXPLAIN;
    VEC_PUSH(&options->operands, value);
    break;
  default: /* an operand */
    VEC_PUSH(&options->operands, value);
  }
  return true;
}

static bool refuse_flag(const char *word, Failure *failure) {
  if (strncmp(word, "--", 2) != 0)
    return fail(failure, "there is no option %s", word);
  Nearest nearest = {.wanted = {word + 2, strcspn(word + 2, "=")}};
  for (const struct option *flag = flags; flag->name; flag++) {
    if (str_is(nearest.wanted, flag->name))
      return fail(failure, "--%s takes no value", flag->name);
    nearest_offer(&nearest, str_from(flag->name));
  }
  if (nearest.best.size == 0)
    return fail(failure, "there is no option --%.*s", STR_ARG(nearest.wanted));
  return fail(failure, "there is no option --%.*s; did you mean --%.*s?", STR_ARG(nearest.wanted),
              STR_ARG(nearest.best));
}

static bool verify_together(const LintOptions *options, Failure *failure) {
  if (options->config.no_config && options->config.config_path)
    return fail(failure, "--config and --no-config cannot be used together");
  if (options->action != LINT_CHECK)
    return options->format == &report_text || options->format == &report_json ||
           fail(failure, "rules are shown as text or json, not %s", options->format->name);
  if (options->operands.count == 0)
    return fail(failure, "name a file or folder to check, or - for standard input");
  if (options->follows && options->operands.count > 1)
    return fail(failure, "--follow takes one trace");
  if (options->follows && options->is_test)
    return fail(failure, "--follow and --test cannot be used together");
  if (options->wants_coverage && !options->format->shows_coverage)
    return fail(failure, "--coverage is shown as text or json, not %s", options->format->name);
  return true;
}

bool lint_options_parse(LintOptions *options, int argc, char **argv, Failure *failure) {
  *options = (LintOptions){.format = &report_text};
  for (;;) {
    const char *word = argv[optind];
    int flag = getopt_long(argc, argv, "-:hj:o:", flags, NULL);
    if (flag == -1)
      break;
    if (flag == 'h' || flag == FLAG_VERSION) {
      options->action = flag == 'h' ? LINT_HELP : LINT_VERSION;
      return true;
    }
    if (flag == ':')
      return fail(failure, "%s needs a value", word);
    if (flag == '?')
      return refuse_flag(word, failure);
    if (!read_flag(options, flag, optarg, failure))
      return false;
  }
  for (int i = optind; i < argc; i++)
    VEC_PUSH(&options->operands, argv[i]);
  return verify_together(options, failure);
}

void lint_options_free(LintOptions *options) {
  VEC_FREE(&options->operands);
  settings_free(&options->config.settings);
}
