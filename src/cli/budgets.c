#include "cli/budgets.h"

#include <fnmatch.h>

#include "base/glob.h"
#include "base/text.h"
#include "view/units.h"

enum { NAME_CHARACTERS = 80 };

static bool matches(const char *glob, Str text) {
  Buf name = {0};
  buf_add(&name, text);
  bool is_match = fnmatch(glob, buf_cstr(&name), 0) == 0;
  buf_free(&name);
  return is_match;
}

static bool is_as_precise(const Budget *budget, const Budget *other) {
  size_t about = budget->about ? glob_precision(budget->about) + 1 : 0;
  size_t others = other->about ? glob_precision(other->about) + 1 : 0;
  return about != others ? about > others
                         : glob_precision(budget->label) >= glob_precision(other->label);
}

const Budget *budget_for(const Settings *settings, const Exchange *exchange) {
  const Budget *best = NULL;
  VEC_EACH (each, &settings->budgets) {
    Budget *budget = *each;
    if (!matches(budget->label, exchange->label) ||
        (budget->about && !(exchange->about.size && matches(budget->about, exchange->about))))
      continue;
    atomic_store_explicit(&budget->has_matched, true, memory_order_relaxed);
    if (!best || is_as_precise(budget, best))
      best = budget;
  }
  return best;
}

static Str word_finding(Arena *arena, const Budget *budget, const Exchange *exchange) {
  Buf words = {0};
  text_add_clipped(&words, exchange->label.size ? exchange->label : STR("the request"),
                   NAME_CHARACTERS);
  if (exchange->about.size) {
    buf_add(&words, STR(" ("));
    text_add_clipped(&words, exchange->about, NAME_CHARACTERS);
    buf_add(&words, STR(")"));
  }
  buf_printf(&words, " took %s, which is %s over the budget of %s at %s",
             units_duration(arena, exchange->latency),
             units_duration(arena, exchange->latency - budget->most),
             units_duration(arena, budget->most), budget->origin);
  Str kept = arena_str(arena, buf_str(&words));
  buf_free(&words);
  return kept;
}

const Finding *budget_raise(CheckResult *result, const Budget *budget, const Exchange *exchange,
                            Str reply_label) {
  RuleTally *tally = result_tally(result, STR(BUDGET_RULE));
  Severity severity = tally->rule->severity;
  if (!tally_admit(tally, &severity))
    return NULL;
  Related request = {exchange->request_start, STR("the request")};
  Finding finding = {.rule = tally->rule,
                     .severity = severity,
                     .side = side_peer(exchange->asker),
                     .location = exchange->reply_start,
                     .end_column = exchange->reply_start.column + 1,
                     .label = arena_str(&result->arena, reply_label),
                     .message = word_finding(&result->arena, budget, exchange),
                     .related = arena_copy(&result->arena, &request, sizeof request),
                     .related_count = 1};
  result_add_finding(result, &finding);
  return &result->findings.items[result->findings.count - 1];
}
