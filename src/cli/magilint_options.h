/* magilint's command line. */
#pragma once

#include "cli/config.h"
#include "cli/options.h"
#include "report/report.h"

typedef enum { LINT_CHECK, LINT_LIST_RULES, LINT_EXPLAIN } LintAction;

/* Its texts are borrowed from the arguments. */
typedef struct {
  LintAction action;
  Arguments arguments;  /* the operands are paths; or rules, for LINT_LIST_RULES and LINT_EXPLAIN */
  size_t explain_count; /* how many of them came with --explain */
  ConfigFlags config;
  const ReportFormat *format;
  const char *output;       /* NULL for standard output */
  const char *new_baseline; /* --write-baseline */
  Side only_side;
  size_t jobs; /* 0 for one a core */
  bool skips_unknown, wants_coverage, follows, is_test, is_together;
  bool fails_unexercised;
} LintOptions;

/* Free the options whatever the outcome. */
bool lint_options_parse(LintOptions *options, int argc, char **argv, Failure *failure);
void lint_options_free(LintOptions *options);
