#include "cli/magitrace_views.h"

#include "base/path.h"
#include "cli/review.h"
#include "stats/stats.h"
#include "view/output.h"

static volatile sig_atomic_t is_stopped;

static CheckOptions check_options(const TraceOptions *options, Settings *settings) {
  CheckOptions check = settings_check_options(settings);
  check.reader.connection = options->connection;
  check.skips_coverage = true;
  return check;
}

static const Finding *see_item(void *review, CheckResult *result, const Item *item) {
  return review_item(review, result, item);
}

static bool will_keep(void *review, const Finding *finding) {
  return review_will_keep(review, finding);
}

static void settle(void *review, CheckResult *result) {
  review_settle(review, result, &(Marks){0});
  review_apply_baseline(review, result);
}

static void stop(int signal_number) {
  (void)signal_number;
  is_stopped = true;
}

static void prepare_to_follow(const char *path) {
  struct sigaction action = {.sa_handler = stop};
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
  if (isatty(STDERR_FILENO) && strcmp(path, "-") != 0)
    output_notice("%s %s; Ctrl-C stops", access(path, F_OK) == 0 ? "following" : "waiting for",
                  path);
}

/* Returns whether a new trace has taken the name that is followed. */
static bool show_once(const TraceOptions *options, Settings *settings, Baseline *baseline,
                      Failure *failure) {
  /* Following stops after the last frame that is wanted. */
  bool is_partial = options->connection || (options->follows && options->show.last);
  Review review = {settings, options->path, baseline, .is_partial = is_partial};
  ShowOptions show = options->show;
  show.review = (ShowReview){&review, see_item, will_keep, settle};
  CheckOptions check = check_options(options, settings);
  Input input = {0};
  bool is_replaced = false;
  if (options->follows)
    is_replaced = show_follow(options->path, check, &show, &is_stopped, failure);
  else if (input_open(&input, options->path, check, failure))
    show_run(&input, &show, failure);
  input_close(&input);
  review_free(&review);
  return is_replaced;
}

static void report_unneeded(Baseline *baseline) {
  Messages messages = {0};
  baseline_list_unneeded(baseline, &(Paths){0}, &messages);
  VEC_EACH (message, &messages)
    output_notice("warning: %s", *message);
  VEC_FREE(&messages);
}

bool trace_show(const TraceOptions *options, Configs *configs, Failure *failure) {
  Settings settings = {0};
  Baseline *baseline;
  if (configs_resolve(configs, options->path, &settings, failure) &&
      configs_verify_flags(configs, failure) &&
      configs_find_baseline(configs, &settings, &baseline, failure)) {
    if (options->follows)
      prepare_to_follow(options->path);
    while (show_once(options, &settings, baseline, failure))
      output_notice("%s now holds a new trace", options->path);
    if (baseline)
      report_unneeded(baseline);
  }
  settings_free(&settings);
  return !failure->message;
}

static void measure(Stats *stats, const TraceOptions *options, Configs *configs, const char *path,
                    Failure *failure) {
  Settings settings = {0};
  Input input = {0};
  if (configs_resolve(configs, path, &settings, failure) &&
      configs_verify_flags(configs, failure) &&
      input_open(&input, path, check_options(options, &settings), failure))
    stats_add(stats, &input, failure);
  input_close(&input);
  settings_free(&settings);
}

bool trace_stats(const TraceOptions *options, Configs *configs, Failure *failure) {
  Stats *stats = stats_new();
  Map seen = {0};
  Arena arena = {0};
  Failure latest = {0}; /* the caller reports this one, and the earlier ones are reported here */
  VEC_EACH (path, &options->arguments.operands) {
    bool *was_seen = MAP_PUT(&seen, str_from(path_absolute(&arena, *path)), bool);
    Failure trouble = {0};
    if (!*was_seen)
      measure(stats, options, configs, *path, &trouble);
    *was_seen = true;
    if (!trouble.message)
      continue;
    if (latest.message && strcmp(latest.message, trouble.message) != 0)
      output_report(&latest);
    failure_clear(&latest);
    latest = trouble;
  }
  if (stats_write(stats, options->wants_json, failure))
    *failure = latest;
  else
    failure_clear(&latest);
  stats_free(stats);
  map_free(&seen);
  arena_free(&arena);
  return !failure->message;
}
