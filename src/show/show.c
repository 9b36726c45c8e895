#include "show/show.h"

#include "engine/backlog.h"
#include "show/draw.h"

/* When following, lines are drawn at the latest once so many items or bytes are waiting. */
enum { BATCH_ITEMS = 1000, BATCH_BYTES = 4 << 20 };

static void draw_second_pass(Show *show, Input *input) {
  CheckResult reading;
  show->reading = &reading;
  show->columns = columns_for(&show->survey, !show->options->is_full);
  input->options.skips_rules = true;
  input->options.keeps_stream_masks = false;
  input_check(input, (Observer){show, draw_item, .has_seen_enough = &show->has_seen_enough},
              &reading);
  show->reading = NULL;
  check_result_free(&reading);
  draw_end(show);
}

bool show_run(Input *input, const ShowOptions *options, Failure *failure) {
  Show show;
  if (draw_begin(&show, options, failure)) {
    input->options.keeps_stream_masks = !options->keeps_secrets;
    survey_begin(&show.survey, options, false);
    input_check(input, (Observer){&show.survey, survey_item, survey_finding}, &show.survey.check);
    survey_end(&show.survey);
    if (show.survey.check.program)
      draw_second_pass(&show, input);
    input_was_read(&show.survey.check, failure);
  }
  draw_free(&show);
  return !failure->message;
}

/* ---- Following ---- */

typedef struct {
  Show show;
  Checker *checker; /* NULL unless the check is under way */
  Backlog waiting;  /* surveyed, and not yet drawn */
  size_t new_items; /* since the last batch */
  volatile sig_atomic_t *stop;
} LiveShow;

/* Whether a finding that is still to come could make the item part of its context. */
static bool may_be_wanted_later(const Show *show, const Item *item) {
  const ShowSurvey *survey = &show->survey;
  uint64_t frame = MAX_OF(show->frames, item->frame);
  return survey->last_frame - frame < show->options->context &&
         !survey_is_near_finding(survey, survey_place(frame, item->kind == ITEM_FRAME));
}

static void draw_batch(LiveShow *follower) {
  Show *show = &follower->show;
  Backlog *waiting = &follower->waiting;
  if (follower->checker)
    checker_mask_undecided(follower->checker);
  show->columns = columns_for(&show->survey, !show->options->is_full);
  while (waiting->first && !(follower->checker && waiting->bytes < BATCH_BYTES &&
                             may_be_wanted_later(show, &waiting->first->item))) {
    draw_item(show, &waiting->first->item);
    backlog_pop(waiting);
  }
  show->survey.drawn_frame = show->frames;
  follower->new_items = 0;
  if (show->has_seen_enough || show->failure->message)
    *follower->stop = true;
}

/* The rules have yet to see this item, but all findings on the earlier ones are in. */
static void follow_item(void *context, const Item *item) {
  LiveShow *follower = context;
  if (follower->new_items >= BATCH_ITEMS || follower->waiting.bytes >= BATCH_BYTES)
    draw_batch(follower);
  follower->new_items++;
  survey_item(&follower->show.survey, item);
  backlog_push(&follower->waiting, item);
  backlog_keep_last(&follower->waiting);
}

static void follow_finding(void *context, const Finding *finding) {
  survey_finding(&((LiveShow *)context)->show.survey, finding);
}

static void catch_up(void *context) {
  LiveShow *follower = context;
  if (!follower->checker)
    return;
  checker_catch_up(follower->checker);
  if (follower->new_items) {
    draw_batch(follower);
    draw_flush(&follower->show);
  }
  if (follower->show.survey.check.status != CHECK_DONE || follower->show.failure->message)
    *follower->stop = true;
}

static void follow(LiveShow *follower, Reader *reader, const char *path, CheckOptions options) {
  Show *show = &follower->show;
  CheckResult *check = &show->survey.check;
  options.accepts_unknown = true;
  options.keeps_stream_masks = !show->options->keeps_secrets;
  options.observer =
      (Observer){follower, follow_item, follow_finding, .has_seen_enough = &show->has_seen_enough};
  show->reading = check;
  survey_begin(&show->survey, show->options, true);
  follower->checker = checker_begin(path, reader_facts(reader), &options, check);
  checker_read(follower->checker, reader);
  follower->checker = NULL;
  /* A check that is refused leaves nothing to describe the items with. */
  if (check->program) {
    survey_end(&show->survey);
    draw_batch(follower);
    draw_end(show);
  }
  input_was_read(check, show->failure);
}

bool show_follow(const char *path, CheckOptions check, const ShowOptions *options,
                 volatile sig_atomic_t *stop, Failure *failure) {
  LiveShow follower = {0};
  follower.stop = stop;
  check.reader.follow = true;
  check.reader.stop = stop;
  check.reader.on_pause = catch_up;
  check.reader.pause_context = &follower;
  Reader *reader = draw_begin(&follower.show, options, failure)
                       ? reader_open(path, &check.reader, failure)
                       : NULL;
  if (reader)
    follow(&follower, reader, path, check);
  bool is_replaced = follower.show.survey.check.facts.is_replaced;
  reader_close(reader);
  while (follower.waiting.first)
    backlog_pop(&follower.waiting);
  draw_free(&follower.show);
  return is_replaced && !*stop && !failure->message;
}
