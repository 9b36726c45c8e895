#include "hunt/hunt.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <zstd.h>

#include "base/io.h"
#include "base/path.h"
#include "engine/diagnostic.h"
#include "export/copy.h"
#include "export/export.h"
#include "hunt/round.h"
#include "view/output.h"

#define ERASE_LINE "\r\033[K"

/* Remarks of one kind stop after this many. */
enum { MOST_REMARKS = 5 };

typedef struct {
  const ReplayOptions *replay;
  const HuntOptions *options;
  Transcript fixture;
  Plan plan;
  Experience experience;
  uint64_t rounds_passed, rounds_void, frames;
  Page report;
} Hunt;

static const char *plural(uint64_t count) {
  return count == 1 ? "" : "s";
}

/* With `round` 0, it takes the line away. */
static void show_progress(const Hunt *hunt, uint64_t round) {
  if (!style_is_terminal(STDERR_FILENO))
    return;
  Buf line = {0};
  buf_add(&line, STR(ERASE_LINE));
  if (round)
    buf_printf(&line, "Round %" PRIu64 " of %" PRIu64 ", %" PRIu64 " frames so far", round,
               hunt->options->rounds, hunt->frames);
  io_write_all(STDERR_FILENO, buf_str(&line));
  buf_free(&line);
}

static void compress(Buf *text) {
  Buf packed = {0};
  size_t room = ZSTD_compressBound(text->size);
  packed.size = ZSTD_compress(buf_reserve(&packed, room), room, text->data, text->size, 0);
  if (ZSTD_isError(packed.size))
    mem_exhausted();
  buf_free(text);
  *text = packed;
}

/* Secrets are masked, as in an export. That changes no line or column. */
static bool keep_trace(const Hunt *hunt, const Round *round, Failure *failure) {
  const char *path = hunt->options->path;
  if (!path)
    return true;
  Input draft = input_draft(hunt->fixture.input);
  draft.bytes = round->referee.trace;
  CheckResult check;
  Buf masked = {0};
  bool is_done = export_copy(&draft, true, &masked, &check, failure);
  if (is_done && str_ends_with(str_from(path), STR(".zst")))
    compress(&masked);
  is_done = is_done && output_replace_file(path, buf_str(&masked), failure);
  check_result_free(&check);
  buf_free(&masked);
  return is_done;
}

static void report_catch(Hunt *hunt, const Round *round, uint64_t number) {
  Page *page = &hunt->report;
  const char *path = hunt->options->path;
  if (round->finding) {
    diagnostic_add(page, path ? path : "(not kept)", round->finding);
  } else {
    page_add(page, STYLE_RED, STR("error: "));
    buf_add(&page->text, buf_str(&round->account.text));
    page_end_line(page);
  }
  page_end_line(page);
  page_printf(page, STYLE_BOLD,
              "Failed in round %" PRIu64 " of %" PRIu64 ", with --seed %" PRIu64 ".", number,
              hunt->options->rounds, round->client.seed);
  if (path)
    page_printf(page, STYLE_PLAIN, " The trace is in %s.", path);
  else
    page_add(page, STYLE_PLAIN, STR(" Add -o FILE to keep the trace."));
  page_end_line(page);
}

/* Returns whether the backend was caught. */
static bool play_round(Hunt *hunt, uint64_t number, Failure *failure) {
  const ReplayOptions *replay = hunt->replay;
  Round round = {.client = {&hunt->plan, .experience = &hunt->experience,
                            .seed = hunt->options->seed + number - 1,
                            .timeout = replay->timeout ? replay->timeout : INT64_MAX}};
  show_progress(hunt, number);
  bool is_played = round_play(&round, &hunt->fixture, replay->command, failure);
  show_progress(hunt, 0);
  bool is_caught = is_played && (round.verdict == ROUND_FINDING || round.verdict == ROUND_TROUBLE);
  hunt->frames += referee_frames(&round.referee);
  hunt->rounds_passed += round.verdict == ROUND_PASSED;
  if (round.verdict == ROUND_VOID && ++hunt->rounds_void <= MOST_REMARKS)
    output_notice("the round with --seed %" PRIu64 " does not count: %s", round.client.seed,
                  buf_cstr(&round.account.text));
  if (is_caught)
    report_catch(hunt, &round, number);
  if (is_caught || (is_played && number == hunt->options->rounds))
    keep_trace(hunt, &round, failure);
  round_free(&round);
  return is_caught;
}

/* A backend that refuses everything breaks no rule, so a pass has to say what it did not reach. */
static void remark_on_untested(const Hunt *hunt) {
  size_t remarks = 0;
  for (size_t i = 0; i + 1 < hunt->plan.sends.count; i++) {
    const Step *step = hunt->plan.sends.items[i].step;
    const SendRecord *record = &hunt->experience.sends[i];
    bool is_untested =
        !record->was_sent || (record->was_answered_otherwise && !record->was_answered_alike &&
                              !step->message.conduct.is_movable);
    if (!is_untested || ++remarks > MOST_REMARKS)
      continue;
    Buf masked = {0};
    Buf cause = {0};
    if (record->was_sent)
      buf_printf(&cause, "never got the recorded kind of reply");
    else if (record->objection)
      buf_printf(&cause, "was never sent, since it would break %s", record->objection->id);
    else
      buf_printf(&cause, "was never sent, since the backend never issued an id that it names");
    output_notice("warning: frame %" PRIu64 " of %s (%.*s) %s", step->frame,
                  hunt->fixture.input->name,
                  STR_ARG(marks_masked_text(step->message.label, &masked)), buf_cstr(&cause));
    buf_free(&masked);
    buf_free(&cause);
  }
  if (remarks > MOST_REMARKS)
    output_notice("warning: and so for %zu more", remarks - MOST_REMARKS);
}

static bool report_pass(Hunt *hunt, Failure *failure) {
  const HuntOptions *options = hunt->options;
  if (hunt->rounds_passed == 0)
    return fail(failure, "no round could be played as a legal client");
  remark_on_untested(hunt);
  if (hunt->plan.movables.count == 0 && (options->rounds > 1 || options->seed))
    output_notice("the %s pack marks none of these frames as movable, so only pauses were varied",
                  program_name(hunt->fixture.check.program));
  Page *page = &hunt->report;
  page_printf(page, STYLE_GREEN, "Passed %" PRIu64 " of %" PRIu64 " round%s", hunt->rounds_passed,
              options->rounds, plural(options->rounds));
  page_printf(page, STYLE_PLAIN, ", %" PRIu64 " frame%s (%s)", hunt->frames, plural(hunt->frames),
              program_name(hunt->fixture.check.program));
  if (hunt->rounds_void)
    page_printf(page, STYLE_PLAIN, "; the rest did not count");
  page_end_line(page);
  return true;
}

static bool play_rounds(Hunt *hunt, bool *is_caught, Failure *failure) {
  hunt->experience.sends = mem_zeroed(hunt->plan.sends.count, sizeof(SendRecord));
  for (uint64_t done = 0; done < hunt->options->rounds && !*is_caught && !failure->message; done++)
    *is_caught = play_round(hunt, done + 1, failure);
  if (!*is_caught && !failure->message)
    report_pass(hunt, failure);
  /* The finding is worth having even if its trace could not be kept. */
  Failure unwritten = {0};
  if (!output_flush(&hunt->report.text, &unwritten))
    fail(failure, "%s", unwritten.message);
  failure_clear(&unwritten);
  return !failure->message;
}

/* Better now than after a hunt of hours. */
static bool can_keep_trace(const Input *input, const char *path, Failure *failure) {
  struct stat status;
  if (!path)
    return true;
  if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
    return fail(failure, "%s: %s", path, strerror(EISDIR));
  Arena arena = {0};
  bool can_write = access(path, W_OK) == 0 ||
                   (errno == ENOENT && access(path_folder(&arena, path), W_OK) == 0) ||
                   fail(failure, "%s: %s", path, strerror(errno));
  arena_free(&arena);
  return can_write && export_verify_output(input, path, failure);
}

static bool has_rules(const Transcript *fixture, Failure *failure) {
  return protocol_name(fixture->check.program) ||
         fail(failure, "%s: --check needs a pack's rules to judge by", fixture->input->name);
}

bool hunt_run(Input *input, const ReplayOptions *replay, const HuntOptions *options,
              bool *is_caught, Failure *failure) {
  Hunt hunt = {replay, options, .report.is_coloured = style_wanted(STDOUT_FILENO)};
  *is_caught = false;
  input->options.only_side = SIDE_NONE;
  bool is_done = can_keep_trace(input, options->path, failure) &&
                 transcript_open(&hunt.fixture, input, failure) &&
                 transcript_leave_http(&hunt.fixture, failure) &&
                 plan_load(&hunt.plan, &hunt.fixture, failure) &&
                 has_rules(&hunt.fixture, failure) && play_rounds(&hunt, is_caught, failure);
  free(hunt.experience.sends);
  buf_free(&hunt.report.text);
  plan_free(&hunt.plan);
  transcript_close(&hunt.fixture);
  return is_done;
}
