/* magilint: checks traces and fixtures against rule packs. */
#include <jansson.h>
#include <unistd.h>

#include "cli/magilint_output.h"
#include "cli/magilint_run.h"
#include "cli/rule_names.h"
#include "report/rule_list.h"

typedef VEC(Rule) Rules;

static bool print_page(const char *path, Page *page, Failure *failure) {
  Output output;
  bool is_ok = output_open(&output, path, failure) && output_send(&output, page, failure) &&
               output_close(&output, failure);
  buf_free(&page->text);
  return is_ok;
}

static bool print_text(Str text, Failure *failure) {
  Page page = {0};
  buf_add(&page.text, text);
  return print_page(NULL, &page, failure);
}

/* The rules that the operands name; without any, all that run for --protocol, or else all. */
static bool find_rules(const LintOptions *options, Catalog *catalog, RuleList *found,
                       Failure *failure) {
  const char *origin = options->action == LINT_EXPLAIN ? "--explain" : "--list-rules";
  const char *protocol = options->config.settings.protocol;
  VEC_EACH (glob, &options->arguments.operands) {
    if (!rule_require_match(catalog, *glob, origin, failure) ||
        !rules_matching(catalog, *glob, found, failure))
      return false;
  }
  if (options->arguments.operands.count)
    return true;
  if (!protocol)
    return rules_matching(catalog, "*", found, failure);
  const Program *program = catalog_program(catalog, protocol, failure);
  for (size_t i = 0; program && i < program_rule_count(program); i++)
    VEC_PUSH(found, program_rule(program, i));
  return program;
}

/* Each rule is shown as the flags and the config leave it. */
static bool print_rules(const LintOptions *options, const Settings *settings, const RuleList *found,
                        Failure *failure) {
  Rules rules = {0};
  VEC_EACH (declared, found) {
    RuleSetting setting = settings_for_rule(settings, *declared);
    Rule rule = **declared;
    rule.is_off = !setting.is_enabled;
    rule.severity = setting.has_severity ? setting.severity : rule.severity;
    VEC_PUSH(&rules, rule);
  }
  Page page = {.is_coloured = !options->output && style_wanted(STDOUT_FILENO)};
  if (options->format == &report_json)
    rule_list_add_json(&page, settings->catalog, rules.items, rules.count);
  else if (options->action == LINT_EXPLAIN)
    rule_list_add_explanations(&page, rules.items, rules.count);
  else
    rule_list_add_text(&page, rules.items, rules.count);
  VEC_FREE(&rules);
  return print_page(options->output, &page, failure);
}

static bool describe_rules(const LintOptions *options, Configs *configs, Failure *failure) {
  Settings settings = {0};
  RuleList found = {0};
  bool is_ok = configs_resolve(configs, "-", &settings, failure) &&
               configs_verify_flags(configs, failure) &&
               find_rules(options, settings.catalog, &found, failure) &&
               print_rules(options, &settings, &found, failure);
  VEC_FREE(&found);
  settings_free(&settings);
  return is_ok;
}

static int act(const LintOptions *options, Failure *failure) {
  if (options->arguments.answer.size)
    return print_text(buf_str(&options->arguments.answer), failure) ? EXIT_PASSED : EXIT_TROUBLE;
  Configs *configs = configs_new(&options->config);
  int status = options->action == LINT_CHECK               ? lint_run(options, configs, failure)
               : describe_rules(options, configs, failure) ? EXIT_PASSED
                                                           : EXIT_TROUBLE;
  configs_free(configs);
  return status;
}

int main(int argc, char **argv) {
  json_set_alloc_funcs(mem_alloc, free);
  LintOptions options;
  Failure failure = {0};
  bool is_understood = lint_options_parse(&options, argc, argv, &failure);
  int status = is_understood ? act(&options, &failure) : EXIT_TROUBLE;
  if (failure.message)
    output_error(failure.message);
  failure_clear(&failure);
  lint_options_free(&options);
  return status;
}
