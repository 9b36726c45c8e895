#include "cli/expected.h"

#include <inttypes.h>

#include "base/limits.h"
#include "base/nearest.h"
#include "base/text.h"

#define UNMET_RULE "trace/expectation-unmet"

static void add_mark(Marks *marks, const Item *item, const JsonNode *rule) {
  Str id = json_is(rule, NODE_STRING) ? json_decoded(rule, &marks->arena) : json_text(rule);
  ExpectMark mark = {
      .rule = arena_str(&marks->arena, id),
      .location = {item->start.line, item->start.column, item->side, .frame = item->frame},
      .end = location_after(item->start, item->source)};
  VEC_PUSH(&marks->list, mark);
}

void marks_read(Marks *marks, const Item *item) {
  const JsonNode *rules = item->record ? json_member(item->record, "expect") : NULL;
  if (!rules || location_compare(item->start, marks->last_read) <= 0)
    return;
  marks->last_read = item->start;
  if (rules->type != NODE_ARRAY) {
    add_mark(marks, item, rules);
    return;
  }
  JSON_EACH (rule, rules)
    add_mark(marks, item, rule);
}

void marks_free(Marks *marks) {
  VEC_FREE(&marks->list);
  arena_free(&marks->arena);
}

static bool lies_at_mark(const ExpectMark *mark, Location location) {
  return (location.frame && location.frame == mark->location.frame) ||
         (location_compare(location, mark->location) >= 0 &&
          location_compare(location, mark->end) < 0);
}

/* A mark stands for one finding. */
static bool meet_mark(Marks *marks, const Finding *finding) {
  VEC_EACH (mark, &marks->list) {
    if (!mark->is_met && lies_at_mark(mark, finding->location) &&
        str_is(mark->rule, finding->rule->id)) {
      mark->is_met = true;
      return true;
    }
  }
  return false;
}

static bool has_room(const Expectation *expectation, uint64_t found) {
  return !expectation->count || found < expectation->count;
}

bool expected_take(const Settings *settings, uint64_t *found, const Finding *finding) {
  bool is_expected = false;
  for (size_t i = 0; i < settings->expectations.count; i++) {
    const Expectation *expectation = &settings->expectations.items[i];
    if ((!expectation->frame || expectation->frame == finding->location.frame) &&
        strcmp(expectation->rule, finding->rule->id) == 0 && has_room(expectation, found[i])) {
      found[i]++;
      is_expected = true;
    }
  }
  return is_expected;
}

static const char *word_unmet_mark(CheckResult *result, const ExpectMark *mark) {
  Nearest nearest = {.wanted = mark->rule};
  if (result_tally(result, mark->rule))
    return arena_printf(&result->arena, "%s is marked here, but was not found", mark->rule.data);
  VEC_EACH (tally, &result->tallies)
    nearest_offer(&nearest, str_from((*tally)->rule->id));
  const char *problem = arena_printf(&result->arena, "%s is marked here, but is no rule for %s",
                                     mark->rule.data, program_name(result->program));
  return nearest.best.size
             ? arena_printf(&result->arena, "%s; did you mean %s?", problem, nearest.best.data)
             : problem;
}

static const char *word_unmet_expectation(Arena *arena, const Expectation *expectation,
                                          uint64_t found) {
  const char *outcome =
      found ? arena_printf(arena, "found %" PRIu64 " time%s", found, text_plural(found))
            : "not found";
  const char *where =
      expectation->frame ? arena_printf(arena, " at frame %" PRIu64, expectation->frame) : "";
  const char *wanted =
      expectation->count > 1 ? arena_printf(arena, " %" PRIu64 " times", expectation->count) : "";
  const char *reason = expectation->reason ? arena_printf(arena, ": %s", expectation->reason) : "";
  return arena_printf(arena, "%s was %s%s, although %s expects it%s%s", expectation->rule, outcome,
                      where, expectation->origin, wanted, reason);
}

/* Findings past the limit have no frame, so only an expectation that names none can take them. It
 * takes them first, so that one too many is a finding that can be shown. Returns how many. */
static uint64_t take_omitted(CheckResult *result, const Expectation *expectation) {
  RuleTally *tally = result_tally(result, str_from(expectation->rule));
  uint64_t room = expectation->count ? expectation->count : UINT64_MAX;
  uint64_t taken = 0;
  for (size_t i = 0; tally && !expectation->frame && i < COUNT_OF(tally->omitted); i++) {
    uint64_t count = MIN_OF(tally->omitted[i], room - taken);
    tally->omitted[i] -= count;
    taken += count;
  }
  result->expected += taken;
  return taken;
}

/* What is expected at a frame may be among the findings past the limit. */
static bool is_unmet(const CheckResult *result, const Expectation *expectation, uint64_t found) {
  const RuleTally *tally = result_tally(result, str_from(expectation->rule));
  return found < MAX_OF(expectation->count, 1) &&
         !(expectation->frame && tally && tally->found > LIMIT_FINDINGS_PER_RULE);
}

static void add_unmet(CheckResult *result, const Settings *settings, Location location,
                      const char *message) {
  RuleTally *tally = result_tally(result, STR(UNMET_RULE));
  if (!tally || !settings_for_rule(settings, tally->rule).is_enabled)
    return;
  const Rule *rule = tally->rule;
  RuleSetting setting = settings_for_rule(settings, rule);
  tally->found++;
  VEC_PUSH(&result->findings,
           (Finding){.rule = rule,
                     .severity = setting.has_severity ? setting.severity : rule->severity,
                     .location = location,
                     .message = str_from(message),
                     .item = UINT64_MAX});
}

static void remove_expected(CheckResult *result, const Settings *settings, Marks *marks,
                            uint64_t *found, size_t from) {
  size_t kept = from;
  for (size_t i = from; i < result->findings.count; i++) {
    const Finding *finding = &result->findings.items[i];
    bool is_marked = meet_mark(marks, finding);
    if (expected_take(settings, found, finding) || is_marked)
      result->expected++;
    else if (settings_for_rule(settings, finding->rule).is_enabled)
      result->findings.items[kept++] = *finding;
  }
  result->findings.count = kept;
}

size_t expected_settle(CheckResult *result, const Settings *settings, Marks *marks,
                       bool is_complete) {
  const Expectation *expectations = settings->expectations.items;
  size_t count = settings->expectations.count;
  uint64_t *found = arena_alloc(&result->arena, count * sizeof *found);
  for (size_t i = 0; i < count; i++)
    found[i] = take_omitted(result, &expectations[i]);
  remove_expected(result, settings, marks, found, 0);

  size_t kept = result->findings.count;
  for (size_t i = 0; i < count && is_complete; i++) {
    if (is_unmet(result, &expectations[i], found[i]))
      add_unmet(result, settings, (Location){0},
                word_unmet_expectation(&result->arena, &expectations[i], found[i]));
  }
  VEC_EACH (mark, &marks->list) {
    if (is_complete && !mark->is_met && !str_is(mark->rule, UNMET_RULE))
      add_unmet(result, settings, mark->location, word_unmet_mark(result, mark));
  }
  /* The rule for unmet marks has examples too, so its own marks are settled last. */
  remove_expected(result, settings, marks, found, kept);
  VEC_EACH (mark, &marks->list) {
    if (is_complete && !mark->is_met && str_is(mark->rule, UNMET_RULE))
      add_unmet(result, settings, mark->location, word_unmet_mark(result, mark));
  }
  RuleTally *tally = result_tally(result, STR(UNMET_RULE));
  if (tally)
    tally->exercised = settings->expectations.count + marks->list.count;
  return result->findings.count - kept;
}

void expected_call_unmarked(CheckResult *result, size_t count) {
  for (size_t i = 0; i < count; i++) {
    Buf message = {0};
    buf_add(&message, STR("not marked: "));
    buf_add(&message, result->findings.items[i].message);
    result->findings.items[i].message = arena_str(&result->arena, buf_str(&message));
    buf_free(&message);
  }
}
