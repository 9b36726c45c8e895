#include "cli/job.h"

#include "cli/unknown.h"

/* Stands between the engine and all who want to observe it. */
typedef struct {
  Job *job;
  Observer format;
  Marks marks;
} Forwarder;

static void forward_finding(void *context, const Finding *finding) {
  const Forwarder *forwarder = context;
  Job *job = forwarder->job;
  if (forwarder->format.on_finding)
    forwarder->format.on_finding(forwarder->format.context, finding);
  if (job->on_finding && review_will_keep(&job->review, finding))
    job->on_finding(job->context, finding);
}

static void forward_item(void *context, const Item *item) {
  Forwarder *forwarder = context;
  Job *job = forwarder->job;
  if (job->frames_seen && item->kind == ITEM_FRAME)
    atomic_fetch_add_explicit(job->frames_seen, 1, memory_order_relaxed);
  if (job->options->is_test)
    marks_read(&forwarder->marks, item);
  if (forwarder->format.on_item)
    forwarder->format.on_item(forwarder->format.context, item);
  const Finding *late = review_item(&job->review, &job->file.result, item);
  if (late)
    forward_finding(forwarder, late);
}

static void forward_gauge(void *context, Str name, int64_t value, int64_t limit, uint64_t frame) {
  const Observer *format = &((Forwarder *)context)->format;
  format->on_gauge(format->context, name, value, limit, frame);
}

static Observer forwarding_observer(Forwarder *forwarder) {
  const Job *job = forwarder->job;
  bool wants_items = job->frames_seen || job->options->is_test || forwarder->format.on_item ||
                     review_wants_items(&job->review);
  return (Observer){.context = forwarder,
                    .on_item = wants_items ? forward_item : NULL,
                    .on_finding = forward_finding,
                    .tracer = job->tracer,
                    .on_gauge = forwarder->format.on_gauge ? forward_gauge : NULL};
}

/* An example may mark a rule that is off. Its unmarked findings are dropped afterwards. */
static RuleSetting setting_for_test(void *settings, const Rule *rule) {
  RuleSetting setting = settings_for_rule(settings, rule);
  setting.is_enabled = true;
  return setting;
}

static void settle(Job *job, Marks *marks) {
  CheckResult *result = &job->file.result;
  size_t unmet = review_settle(&job->review, result, marks);
  if (job->options->is_test)
    expected_call_unmarked(result, result->findings.count - unmet);
  for (; unmet && job->on_finding; unmet--) {
    const Finding *finding = &result->findings.items[result->findings.count - unmet];
    if (review_will_keep(&job->review, finding))
      job->on_finding(job->context, finding);
  }
}

void job_run(Job *job) {
  const LintOptions *options = job->options;
  InputFile *input = job->input;
  CheckedFile *file = &job->file;
  Forwarder forwarder = {.job = job};
  if (options->format->observer_new)
    forwarder.format = options->format->observer_new();
  *file = (CheckedFile){
      .path = input->path,
      .fail_on = options->is_test ? SEVERITY_NOTE : settings_fail_on(&input->settings),
      .observed = forwarder.format.context,
  };
  if (input->failure.message) {
    file->result = (CheckResult){CHECK_FAILED, {mem_strdup(input->failure.message)}};
    return;
  }

  job->review = (Review){.settings = &input->settings,
                         .path = input->path,
                         .baseline = input->baseline,
                         .only_side = options->only_side,
                         .wants_topics = options->new_baseline != NULL};
  CheckOptions check = settings_check_options(&input->settings);
  check.only_side = options->only_side;
  check.reader = job->reader;
  check.reader.layouts = input->settings.layouts;
  check.reader.http = catalog_http_terms(input->settings.catalog);
  check.is_live = job->reader.follow;
  check.keeps_stream_masks = options->format->observer_new != NULL;
  check.skips_coverage =
      !options->wants_coverage && !options->fails_unexercised && !options->format->needs_coverage;
  check.group = job->group;
  check.observer = forwarding_observer(&forwarder);
  if (options->is_test)
    check.setting_for = setting_for_test;
  check_path(input->path, &check, &file->result);

  job->is_skipped = unknown_may_skip(input, &file->result, options->skips_unknown);
  if (file->result.program)
    settle(job, &forwarder.marks);
  marks_free(&forwarder.marks);
}

void job_clear(Job *job) {
  if (job->file.observed)
    job->options->format->observer_free(job->file.observed);
  check_result_free(&job->file.result);
  review_free(&job->review);
  job->file = (CheckedFile){0};
  job->is_skipped = false;
}
