#include "cli/magilint_run.h"

#include <unistd.h>

#include "base/io.h"
#include "cli/exercised.h"
#include "cli/job.h"
#include "cli/magilint_output.h"
#include "cli/overwrite.h"
#include "cli/pool.h"
#include "cli/progress.h"
#include "cli/together.h"
#include "cli/unknown.h"

typedef struct {
  const LintOptions *options;
  Failure *failure;
  Inputs inputs;
  Report report;
  Output output;
  Progress progress;
  Tracer *tracer;         /* NULL without --trace-rule */
  Baseline *new_baseline; /* NULL without --write-baseline */
  Map errors; /* a broken config or pack is the failure of many inputs, and is told once */
} LintRun;

static volatile sig_atomic_t is_interrupted;

static void send_page(LintRun *run) {
  if (!run->report.page.text.size)
    return;
  progress_hide(&run->progress);
  output_send(&run->output, &run->report.page, run->failure);
}

static void report_error_once(LintRun *run, const char *message) {
  if (map_find(&run->errors, str_from(message)))
    return;
  map_obtain(&run->errors, str_from(message), 0);
  progress_hide(&run->progress);
  output_error(message);
}

static void report_job(LintRun *run, Job *job) {
  if (job->is_skipped) {
    report_add_skipped(&run->report, job->file.path);
    if (unknown_is_likely_log(job->file.path, &job->file.result)) {
      run->report.summary.skipped_logs++;
      progress_hide(&run->progress);
      if (job->file.result.failure.message)
        output_remark("warning: skipped %s", job->file.result.failure.message);
      else
        output_remark("warning: skipped %s: it quotes a log; name the file to check that",
                      job->file.path);
    }
    return;
  }
  /* Inputs may share entries of a baseline, so it is applied here, in their order. */
  if (run->new_baseline)
    review_write_baseline(&job->review, &job->file.result, run->new_baseline);
  else
    review_apply_baseline(&job->review, &job->file.result);
  report_add_file(&run->report, &job->file);
  send_page(run);
  if (job->file.result.failure.message)
    report_error_once(run, job->file.result.failure.message);
}

static void run_job_at(void *jobs, size_t index) {
  job_run((Job *)jobs + index);
}

static void check_all(LintRun *run) {
  size_t count = run->inputs.list.count;
  size_t threads = run->options->jobs ? run->options->jobs : pool_core_count();
  Progress *progress = &run->progress;
  if (!run->tracer)
    progress_start(progress);
  CheckGroup *group = run->options->is_together ? check_group_new(true) : NULL;
  if (group)
    together_sort(&run->inputs);
  Job *jobs = mem_zeroed(count + 1, sizeof *jobs);
  for (size_t i = 0; i < count; i++)
    jobs[i] = (Job){.options = run->options,
                    .input = &run->inputs.list.items[i],
                    .reader = {.read_ahead = threads > (group ? 1 : count)},
                    .group = group,
                    .tracer = run->tracer,
                    .frames_seen = progress->is_wanted ? &progress->frames : NULL};

  /* This thread does the work itself, unless there is some to share or progress to draw. */
  threads = MIN_OF(threads, group || run->tracer ? 1 : count);
  Pool *pool =
      pool_start(threads > 1 || progress->is_wanted ? threads : 0, count, run_job_at, jobs);
  for (size_t i = 0; i < count && !run->failure->message;) {
    if (pool_await(pool, i, PROGRESS_INTERVAL_MS)) {
      report_job(run, &jobs[i]);
      job_clear(&jobs[i++]);
    }
    progress_show(progress, pool_done_count(pool), count);
  }
  pool_stop(pool);
  progress_hide(progress);
  for (size_t i = 0; i < count; i++)
    job_clear(&jobs[i]);
  free(jobs);
  check_group_free(group);
}

static void interrupt(int signal_number) {
  (void)signal_number;
  is_interrupted = true;
}

static void report_live(void *context, const Finding *finding) {
  LintRun *run = context;
  report_add_finding(&run->report, run->inputs.list.items[0].path, finding);
  send_page(run);
  if (run->failure->message)
    is_interrupted = true;
}

static void follow(LintRun *run) {
  struct sigaction action = {.sa_handler = interrupt};
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
  Job job = {.options = run->options,
             .input = &run->inputs.list.items[0],
             .reader = {.follow = true, .stop = &is_interrupted},
             .tracer = run->tracer,
             .on_finding = report_live,
             .context = run};
  if (isatty(STDERR_FILENO) && strcmp(job.input->path, "-") != 0)
    output_remark("%s %s; Ctrl-C stops",
                  access(job.input->path, F_OK) == 0 ? "following" : "waiting for",
                  job.input->path);
  for (bool is_replaced = true; is_replaced;) {
    job_run(&job);
    is_replaced = job.file.result.facts.is_replaced && !is_interrupted;
    report_job(run, &job);
    job_clear(&job);
  }
}

/* A baseline that a flag names is needed for every input, so a mistake in it stops the run. */
static bool open_baseline(LintRun *run) {
  const LintOptions *options = run->options;
  if (!options->new_baseline)
    return configs_find_baseline(run->inputs.configs, &options->config.settings,
                                 &(Baseline *){NULL}, run->failure);
  run->new_baseline = baseline_read_to_update(options->new_baseline, run->failure);
  return run->new_baseline;
}

static bool prepare(LintRun *run) {
  const LintOptions *options = run->options;
  VEC_EACH (path, &options->arguments.operands) {
    if (options->follows)
      inputs_add_file(&run->inputs, *path, true);
    else
      inputs_add(&run->inputs, *path);
  }
  return configs_verify_flags(run->inputs.configs, run->failure) && open_baseline(run) &&
         overwrite_guard(options, &run->inputs, run->failure) &&
         output_open(&run->output, options->output, run->failure);
}

/* What the configs and the baselines say that has no effect any more. */
static void report_unused(LintRun *run) {
  Inputs *inputs = &run->inputs;
  Messages messages = {0};
  Baselines baselines = {0};
  configs_list_baselines(inputs->configs, &baselines);
  VEC_EACH (baseline, &baselines)
    baseline_list_unneeded(*baseline, &inputs->folders, &messages);
  run->report.summary.unneeded = messages.count;
  VEC_EACH (folder, &inputs->folders)
    configs_list_unused(inputs->configs, *folder, &messages);
  VEC_EACH (message, &messages)
    output_remark("warning: %s", *message);
  VEC_FREE(&messages);
  VEC_FREE(&baselines);
}

static int exit_status(const LintRun *run) {
  const Summary *summary = &run->report.summary;
  if (summary->unchecked)
    return EXIT_TROUBLE;
  if (summary->files == 0 && !run->options->skips_unknown) {
    output_error(run->inputs.excluded
                     ? "nothing was checked: no trace is left by the config's exclude"
                     : "nothing was checked: no trace was found");
    return EXIT_TROUBLE;
  }
  bool lacks_tests = run->options->fails_unexercised && !exercised_all(&run->inputs, &run->report);
  return summary->failing || lacks_tests ? EXIT_FINDINGS : EXIT_PASSED;
}

static void write_baseline(LintRun *run, int status) {
  const char *path = run->options->new_baseline;
  if (status == EXIT_TROUBLE)
    output_remark("%s was not written, since the check is not complete", path);
  else
    baseline_write(run->new_baseline, run->failure);
}

/* When the report goes to a file, a person at the terminal or the log of a failed run would
 * otherwise see nothing at all. */
static void echo_summary(const LintRun *run, int status) {
  if (!run->options->output || (status == EXIT_PASSED && !isatty(STDERR_FILENO)))
    return;
  Report echo = run->report;
  echo.page = (Page){.is_coloured = style_wanted(STDERR_FILENO)};
  report_add_summary(&echo);
  (void)io_write_all(STDERR_FILENO, buf_str(&echo.page.text));
  buf_free(&echo.page.text);
}

static int check_and_report(LintRun *run) {
  const LintOptions *options = run->options;
  run->report = (Report){.format = options->format,
                         .wants_coverage = options->wants_coverage,
                         .is_live = options->follows,
                         .is_test = options->is_test};
  run->report.page.is_coloured = options->format == &report_text && style_wanted(run->output.fd);
  report_start(&run->report);
  (options->follows ? follow : check_all)(run);
  report_unused(run);
  if (run->tracer)
    exercised_explain(&run->inputs, &run->report, run->tracer);
  int status = run->failure->message ? EXIT_TROUBLE : exit_status(run);
  if (run->new_baseline)
    write_baseline(run, status);
  echo_summary(run, status);
  report_finish(&run->report);
  send_page(run);
  output_close(&run->output, run->failure);
  buf_free(&run->report.page.text);
  return status;
}

static void write_trace(Str lines) {
  (void)io_write_all(STDERR_FILENO, lines);
}

int lint_run(const LintOptions *options, Configs *configs, Failure *failure) {
  LintRun run = {.options = options, .failure = failure, .inputs = {.configs = configs}};
  run.tracer = options->config.traces_rules ? tracer_new(write_trace) : NULL;
  int status = prepare(&run) ? check_and_report(&run) : EXIT_TROUBLE;
  tracer_free(run.tracer);
  baseline_free(run.new_baseline);
  map_free(&run.errors);
  inputs_free(&run.inputs);
  return failure->message ? EXIT_TROUBLE : status;
}
