/* magitrace: shows, measures, exports and replays a trace. */
#include <signal.h>
#include <sys/resource.h>

#include "cli/budgets.h"
#include "cli/magitrace_views.h"
#include "cli/rule_names.h"
#include "export/cat.h"
#include "mock/mock.h"
#include "reduce/reduce.h"
#include "view/output.h"

enum { EXIT_TROUBLE = 2 };

static bool reduce(const TraceOptions *options, Input *input, int *status, Failure *failure) {
  Settings *settings = input->options.setting_context;
  const Rule *rule = NULL;
  if (options->rule) {
    rule = rule_require(settings->catalog, options->rule, "--rule", failure);
    if (!rule)
      return false;
    if (strcmp(rule->id, BUDGET_RULE) == 0)
      return fail(failure, "--rule: reduce applies no budgets; 'show -C N' finds the slow replies");
    VEC_PUSH(&settings->changes, (RuleChange){CHANGE_ENABLE, rule->id, .origin = "--rule"});
  }
  bool is_alone = true;
  bool is_done = reduce_run(input, rule, &options->export, &is_alone, failure);
  *status = !is_alone;
  return is_done;
}

/* Both traces are read under the old one's config, or their findings could not be compared. */
static bool diff(const TraceOptions *options, Input *old, int *status, Failure *failure) {
  Input new;
  bool differs = false;
  bool is_done = input_open(&new, options->arguments.operands.items[1], old->options, failure) &&
                 diff_run(old, &new, &options->diff, &differs, failure);
  input_close(&new);
  *status = differs;
  return is_done;
}

static bool hunt(const TraceOptions *options, Input *input, int *status, Failure *failure) {
  bool is_caught;
  bool is_done = hunt_run(input, &options->replay, &options->hunt, &is_caught, failure);
  *status = is_caught;
  return is_done;
}

static bool mock(const TraceOptions *options, Input *first, int *status, Failure *failure) {
  const Words *paths = &options->arguments.operands;
  bool has_refused;
  bool is_done = mock_run(first, paths->items + 1, paths->count - 1, &has_refused, failure);
  *status = has_refused;
  return is_done;
}

static bool run_action(const TraceOptions *options, Input *input, ReplayEnd *end,
                       Failure *failure) {
  input->options.reader.connection = options->connection;
  switch (options->action) {
  case ACTION_EXPORT:
    return export_run(input, &options->export, failure);
  case ACTION_REDUCE:
    return reduce(options, input, &end->code, failure);
  case ACTION_DIFF:
    return diff(options, input, &end->code, failure);
  case ACTION_MOCK:
    return mock(options, input, &end->code, failure);
  case ACTION_CAT:
    return cat_run(input, options->direction, failure);
  default:
    return options->is_hunt ? hunt(options, input, &end->code, failure)
                            : replay_run(input, &options->replay, end, failure);
  }
}

static bool run_on_input(const TraceOptions *options, Configs *configs, ReplayEnd *end,
                         Failure *failure) {
  Settings settings = {0};
  Input input = {0};
  bool is_done = configs_resolve(configs, options->path, &settings, failure) &&
                 configs_verify_flags(configs, failure) &&
                 input_open(&input, options->path, settings_check_options(&settings), failure) &&
                 run_action(options, &input, end, failure);
  input_close(&input);
  settings_free(&settings);
  return is_done;
}

static bool run(const TraceOptions *options, ReplayEnd *end, Failure *failure) {
  Configs *configs = configs_new(&options->config);
  bool is_done = options->action == ACTION_SHOW    ? trace_show(options, configs, failure)
                 : options->action == ACTION_STATS ? trace_stats(options, configs, failure)
                                                   : run_on_input(options, configs, end, failure);
  configs_free(configs);
  return is_done;
}

/* Ends as the recorded backend did, less the core dump. */
static int die_of(int number) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0});
  signal(number, SIG_DFL);
  raise(number);
  return 128 + number;
}

int main(int argc, char **argv) {
  TraceOptions options;
  ReplayEnd end = {0};
  Failure failure = {0};
  signal(SIGXFSZ, SIG_IGN); /* so that the write fails, and is cleaned up after */
  if (trace_options_parse(&options, argc, argv, &failure)) {
    if (options.arguments.answer.size)
      output_flush(&options.arguments.answer, &failure);
    else
      run(&options, &end, &failure);
  }
  if (failure.message) {
    output_report(&failure);
    end = (ReplayEnd){.code = EXIT_TROUBLE};
  }
  failure_clear(&failure);
  trace_options_free(&options);
  return end.signal ? die_of(end.signal) : end.code;
}
