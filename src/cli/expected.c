#include "cli/expected.h"

#include <inttypes.h>

#include "base/nearest.h"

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

static bool covers(const Expectation *expectation, const Finding *finding) {
  return (!expectation->frame || expectation->frame == finding->location.frame) &&
         strcmp(expectation->rule, finding->rule->id) == 0;
}

bool expected_by_config(const Settings *settings, const Finding *finding) {
  VEC_EACH (expectation, &settings->expectations) {
    if (covers(expectation, finding))
      return true;
  }
  return false;
}

static bool is_met(const Expectation *expectation, const CheckResult *result) {
  VEC_EACH (finding, &result->findings) {
    if (covers(expectation, finding))
      return true;
  }
  return false;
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

static const char *word_unmet_expectation(CheckResult *result, const Expectation *expectation) {
  Arena *arena = &result->arena;
  const char *where =
      expectation->frame ? arena_printf(arena, " at frame %" PRIu64, expectation->frame) : "";
  return arena_printf(arena, "%s was not found%s, although %s expects it", expectation->rule, where,
                      expectation->origin);
}

/* The findings past the limit are expected too, where no frame is named. Returns whether there
 * were any: the expected one may be among them. */
static bool expect_omitted(CheckResult *result, const Expectation *expectation) {
  RuleTally *tally = result_tally(result, str_from(expectation->rule));
  uint64_t count = tally ? tally_omitted(tally, SEVERITY_NOTE) : 0;
  if (count && !expectation->frame) {
    memset(tally->omitted, 0, sizeof tally->omitted);
    result->expected += count;
  }
  return count;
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
                            size_t from) {
  size_t kept = from;
  for (size_t i = from; i < result->findings.count; i++) {
    const Finding *finding = &result->findings.items[i];
    if (meet_mark(marks, finding) || expected_by_config(settings, finding))
      result->expected++;
    else if (settings_for_rule(settings, finding->rule).is_enabled)
      result->findings.items[kept++] = *finding;
  }
  result->findings.count = kept;
}

size_t expected_settle(CheckResult *result, const Settings *settings, Marks *marks,
                       bool is_complete) {
  VEC(const Expectation *) unmet = {0};
  VEC_EACH (expectation, &settings->expectations) {
    if (!expect_omitted(result, expectation) && is_complete && !is_met(expectation, result))
      VEC_PUSH(&unmet, expectation);
  }
  remove_expected(result, settings, marks, 0);

  size_t kept = result->findings.count;
  VEC_EACH (expectation, &unmet)
    add_unmet(result, settings, (Location){0}, word_unmet_expectation(result, *expectation));
  VEC_FREE(&unmet);
  VEC_EACH (mark, &marks->list) {
    if (is_complete && !mark->is_met && !str_is(mark->rule, UNMET_RULE))
      add_unmet(result, settings, mark->location, word_unmet_mark(result, mark));
  }
  /* The rule for unmet marks has examples too, so its own marks are settled last. */
  remove_expected(result, settings, marks, kept);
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
