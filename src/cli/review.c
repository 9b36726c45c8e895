#include "cli/review.h"

#include "cli/budgets.h"
#include "secrets/secrets.h"
#include "view/marks.h"

static bool needs_topics(const Review *review) {
  return review->baseline || review->wants_topics;
}

bool review_wants_items(const Review *review) {
  return needs_topics(review) || review->settings->budgets.count;
}

/* Masking a frame costs more than describing it, so that is done only where it could matter. */
static Description describe_masked(Review *review, const CheckResult *result, const Item *item) {
  Describer *describer = result_describer(result, item->connection);
  Description description = describe_item(describer, item);
  if (!marks_include(description, MARK_SECRET) && !secrets_exist(description.label) &&
      !secrets_exist(description.about))
    return description;
  const JsonNode *masked = marks_masked_copy(describer, item->value, item->side, &review->masked);
  return describe_frame(describer, masked, item->side);
}

/* A batch is one frame, and so is late only once. */
static const Finding *check_budgets(Review *review, CheckResult *result, Exchanges answered,
                                    const Item *item, Str label) {
  for (size_t i = 0; i < answered.count; i++) {
    const Exchange *exchange = &answered.items[i];
    const Budget *budget =
        exchange->latency == NO_TIME ? NULL : budget_for(review->settings, exchange);
    review->timed_replies += budget != NULL;
    if (budget && exchange->latency > budget->most && exchange->asker != review->only_side)
      return budget_raise(result, budget, exchange,
                          exchange->reply == item->frame ? label : STR(""));
  }
  return NULL;
}

const Finding *review_item(Review *review, CheckResult *result, const Item *item) {
  if (item->kind != ITEM_FRAME || !review_wants_items(review))
    return NULL;
  if (!review->pairing)
    review->pairing = pairing_new(result->facts.is_causal);
  Description description = describe_masked(review, result, item);
  Exchanges answered = pairing_add(review->pairing, item, description);
  if (needs_topics(review))
    topics_add(&review->topics, item, description, answered);
  return check_budgets(review, result, answered, item, description.label);
}

bool review_will_keep(Review *review, const Finding *finding) {
  if (!review->announced)
    review->announced = mem_zeroed(review->settings->expectations.count + 1, sizeof(uint64_t));
  return !expected_take(review->settings, review->announced, finding) &&
         !(review->baseline &&
           baseline_will_hide(review->baseline, review->path, &review->topics, finding));
}

/* Otherwise a finding that is not there may only be hidden. */
static bool has_seen_all(const Review *review, const CheckResult *result) {
  return result->status == CHECK_DONE && review->only_side == SIDE_NONE && !review->is_partial;
}

size_t review_settle(Review *review, CheckResult *result, Marks *marks) {
  RuleTally *tally = result_tally(result, STR(BUDGET_RULE));
  if (tally)
    tally->exercised = review->timed_replies;
  return expected_settle(result, review->settings, marks, has_seen_all(review, result));
}

void review_apply_baseline(const Review *review, CheckResult *result) {
  if (review->baseline)
    baseline_apply(review->baseline, review->path, &review->topics, result,
                   has_seen_all(review, result));
}

void review_write_baseline(const Review *review, CheckResult *result, Baseline *baseline) {
  if (result->status == CHECK_DONE)
    baseline_absorb(baseline, review->path, &review->topics, result);
}

void review_free(Review *review) {
  pairing_free(review->pairing);
  topics_free(&review->topics);
  free(review->announced);
  buf_free(&review->masked);
  *review = (Review){0};
}
