#include "engine/check.h"

#include <inttypes.h>

#include "base/limits.h"
#include "engine/detect.h"
#include "engine/run.h"

/* Detection stops short of DETECT_FRAMES rather than hold more than this, once it has an answer. */
#define LOOKAHEAD_BYTES (4 * MIB)

/* Each trial runs all items again, so a flood of stderr must not go on causing them. */
enum { TRIAL_ITEMS = 1000 };

typedef struct {
  Reader *reader;
  const char *name;
  const CheckOptions *options;
  CheckResult *result;
  ReadStatus status; /* of the latest read */
  Arena held;
  VEC(Item) ahead; /* read, but not yet run. All but the last are copies in `held` */
  uint64_t frames_ahead;
} Check;

static bool read_item(Check *check, Item *item) {
  if (check->status == READ_OK)
    check->status = reader_next(check->reader, item, &check->result->failure);
  return check->status == READ_OK;
}

static bool could_be_beaten(const Catalog *catalog, const char *name) {
  for (size_t used = 0; used < catalog_count(catalog); used++)
    for (size_t user = 0; user < catalog_count(catalog); user++)
      if (strcmp(catalog_pack(catalog, used)->name, name) == 0 &&
          catalog_pack(catalog, user)->is_protocol && catalog_uses(catalog, user, used))
        return true;
  return false;
}

/* Whether the pack would find anything in what was read ahead. Nobody hears of this trial. */
static bool would_find(const Check *check, const char *name, bool errors_only) {
  CheckOptions options = *check->options;
  options.observer = (Observer){0};
  CheckResult trial = {0};
  trial.program = catalog_program(options.catalog, name, &trial.failure);
  if (trial.program) {
    Run run;
    run_init(&run, &options, &trial, reader_facts(check->reader));
    VEC_EACH (item, &check->ahead)
      run_foresee(&run, item);
    VEC_EACH (item, &check->ahead)
      run_item(&run, (Item[]){*item});
    if (check->status == READ_END)
      run_end(&run);
    run_close(&run);
  }
  bool has_findings = false;
  VEC_EACH (finding, &trial.findings)
    has_findings |= !errors_only || finding->severity == SEVERITY_ERROR;
  check_result_free(&trial);
  return has_findings;
}

/* The pack that fits so far may yet be beaten by one that builds on it. That is worth waiting for,
 * unless it takes much memory or keeps a finding from someone who is following. */
static bool is_settled(const Check *check, const Detector *detector) {
  const char *rival;
  const char *name = detector ? detector_verdict(detector, &rival) : check->options->protocol;
  if (!name || !detector || check->held.held > LOOKAHEAD_BYTES)
    return name;
  return !could_be_beaten(check->options->catalog, name) ||
         (check->options->reader.follow && check->ahead.count <= TRIAL_ITEMS &&
          would_find(check, name, false));
}

/* Reads the first frames, and shows them to `detector` unless that is NULL. */
static void look_ahead(Check *check, Detector *detector) {
  for (Item item; read_item(check, &item);) {
    if (item.kind == ITEM_FRAME && detector)
      detector_offer(detector, &item);
    check->frames_ahead += item.kind == ITEM_FRAME;
    VEC_PUSH(&check->ahead, item);
    bool is_large = item.source.size > LOOKAHEAD_BYTES || check->held.held > LOOKAHEAD_BYTES;
    if (check->frames_ahead == DETECT_FRAMES || check->held.held > LIMIT_FRAME_BYTES ||
        ((is_large || check->options->reader.follow) && check->frames_ahead &&
         is_settled(check, detector)))
      return;
    check->ahead.items[check->ahead.count - 1] = item_copy(&item, &check->held);
  }
}

static CheckStatus status_of_reading(const Check *check) {
  return check->status == READ_FAILED     ? CHECK_FAILED
         : check->status == READ_NOT_JSON ? CHECK_NOT_JSON
                                          : CHECK_DONE;
}

static CheckStatus explain_no_protocol(const Check *check) {
  Failure *failure = &check->result->failure;
  if (status_of_reading(check) != CHECK_DONE)
    return status_of_reading(check);
  if (check->frames_ahead) {
    fail(failure,
         "%s: no protocol was recognised; name one with --protocol, or add a pack with --rules",
         check->name);
    return CHECK_UNRECOGNISED;
  }
  fail(failure, "%s: there are no frames to check", check->name);
  return reader_facts(check->reader)->form <= FORM_FIXTURE && check->ahead.count
             ? CHECK_FAILED
             : CHECK_UNRECOGNISED;
}

static CheckStatus choose_program(Check *check) {
  const CheckOptions *options = check->options;
  Failure *failure = &check->result->failure;
  const char *name = options->protocol;
  const char *rival = NULL;
  Detector *detector = name ? NULL : detector_new(options->catalog);
  look_ahead(check, detector);
  if (detector)
    name = detector_verdict(detector, &rival);
  detector_free(detector);

  /* A backend that fails before the first frame leaves no protocol to detect, but a finding. */
  if (check->frames_ahead == 0 && reader_facts(check->reader)->ending == ENDING_WHOLE &&
      would_find(check, "trace", true))
    name = "trace";
  else if (!name || check->frames_ahead == 0)
    return explain_no_protocol(check);
  /* `failure` may already tell of damage further on, which does not keep us from starting. */
  Failure mistake = {0};
  if (rival)
    fail(&mistake, "%s: this looks like both %s and %s; choose with --protocol", check->name, name,
         rival);
  else
    check->result->program = catalog_program(options->catalog, name, &mistake);
  if (check->result->program)
    return CHECK_DONE;
  failure_clear(failure);
  *failure = mistake;
  return CHECK_FAILED;
}

static bool pass_limit(Check *check, const char *limit, uint64_t line) {
  if (!limit)
    return false;
  failure_clear(&check->result->failure);
  fail(&check->result->failure, "%s:%" PRIu64 ": %s", check->name, line, limit);
  check->status = READ_FAILED;
  return true;
}

static bool run_one(Check *check, Run *run, Item *item) {
  check->result->frames += item->kind == ITEM_FRAME;
  return !pass_limit(check, run_item(run, item), item->start.line);
}

static void run_all(Check *check, Run *run) {
  VEC_EACH (item, &check->ahead)
    run_foresee(run, item);
  VEC_EACH (item, &check->ahead)
    if (!run_one(check, run, item))
      return;
  arena_free(&check->held);
  for (Item item; read_item(check, &item);)
    run_one(check, run, &item);
  if (check->status == READ_END)
    pass_limit(check, run_end(run), reader_facts(check->reader)->last.line);
}

void check_reader(Reader *reader, const char *name, const CheckOptions *options,
                  CheckResult *result) {
  *result = (CheckResult){0};
  Check check = {.reader = reader, .name = name, .options = options, .result = result};
  result->status = choose_program(&check);
  if (result->program) {
    if (options->observer.on_start)
      options->observer.on_start(options->observer.context, result->program);
    Run run;
    run_init(&run, options, result, reader_facts(reader));
    run_all(&check, &run);
    run_close(&run);
    result->status = status_of_reading(&check);
  }
  result->facts = *reader_facts(reader);
  reader_sizes(reader, &result->file_bytes, &result->text_bytes);
  VEC_FREE(&check.ahead);
  arena_free(&check.held);
}

void check_path(const char *path, const CheckOptions *options, CheckResult *result) {
  *result = (CheckResult){.status = CHECK_FAILED};
  Reader *reader = reader_open(path, &options->reader, &result->failure);
  if (!reader)
    return;
  check_reader(reader, path, options, result);
  reader_close(reader);
}

void check_result_free(CheckResult *result) {
  failure_clear(&result->failure);
  VEC_FREE(&result->findings);
  arena_free(&result->arena);
  *result = (CheckResult){0};
}
