#include "diff/comparison.h"

#include "base/clock.h"
#include "diff/twins.h"

/* A median has to change by both, so that the jitter of a busy machine is not reported. */
#define NOTABLE_LATENCY MILLISECONDS(100)
enum { NOTABLE_FACTOR = 2 };

/* ---- Messages ---- */

static void add(Comparison *comparison, Difference difference) {
  difference.serial = comparison->differences.count;
  VEC_PUSH(&comparison->differences, difference);
}

static void compare_twins(Comparison *comparison, const Topic *subject, const Topic *old,
                          const Topic *new) {
  Difference difference = {DIFFERENCE_CHANGED, subject, {old, new}, .position = new->index};
  if (old->content != new->content)
    changes_find(&difference.changes, comparison->outlines, difference.topics, &comparison->arena);
  if (difference.changes.count)
    add(comparison, difference);
}

static Str outcome_of(const Topic *topic) {
  if (topic->kind == TOPIC_CONNECTION)
    return topic->ending;
  if (!topic->reply)
    return STR("no reply");
  return topic->reply->label.size ? topic->reply->label : STR("a reply");
}

static void compare_outcomes(Comparison *comparison, const Topic *old, const Topic *new) {
  Str was = outcome_of(old);
  Str is = outcome_of(new);
  size_t position = new->kind == TOPIC_CONNECTION ? SIZE_MAX : new->index;
  if (was.size && is.size && !str_equal(was, is))
    add(comparison, (Difference){DIFFERENCE_OUTCOME,
                                 new,
                                 {old->reply, new->reply},
                                 {was, is},
                                 .position = new->reply ? new->reply->index : position});
  else if (old->reply && new->reply)
    compare_twins(comparison, new, old->reply, new->reply);
}

/* What belongs to a message without a twin is only counted with that. */
static bool is_reported(const Topic *topic) {
  return topic->kind != TOPIC_REPLY && !topic->is_ignored && topic->owner->twin;
}

static int compare_positions(const void *a, const void *b) {
  const Difference *first = a;
  const Difference *second = b;
  if (first->position != second->position)
    return first->position < second->position ? -1 : 1;
  return (first->serial > second->serial) - (first->serial < second->serial);
}

void compare_messages(Comparison *comparison) {
  twins_find(&comparison->outlines[OLD], &comparison->outlines[NEW]);
  VEC_EACH (each, &comparison->outlines[NEW].topics) {
    const Topic *new = *each;
    const Topic *old = new->twin;
    if (!is_reported(new))
      continue;
    if (!old || new->is_moved)
      add(comparison,
          (Difference){
              old ? DIFFERENCE_MOVED : DIFFERENCE_ADDED, new, {old, new}, .position = new->index});
    if (old && new->item)
      compare_twins(comparison, new, old, new);
    if (old)
      compare_outcomes(comparison, old, new);
  }
  size_t position = 0;
  VEC_EACH (each, &comparison->outlines[OLD].topics) {
    const Topic *old = *each;
    if (old->twin)
      position = old->twin->index;
    else if (is_reported(old))
      add(comparison, (Difference){DIFFERENCE_MISSING, old, {old}, .position = position});
  }
  if (comparison->differences.count)
    qsort(comparison->differences.items, comparison->differences.count, sizeof(Difference),
          compare_positions);
}

/* ---- Findings ----
 *
 * Notes are left out: they may be about the container, or about how a recording stops. */

static uint64_t count_findings(const CheckResult *check, const Rule *rule) {
  const RuleTally *tally = result_tally(check, str_from(rule->id));
  if (!tally || !tally->found)
    return 0;
  uint64_t count = tally_omitted(tally, SEVERITY_WARNING);
  VEC_EACH (finding, &check->findings)
    count += finding->rule == tally->rule && finding->severity > SEVERITY_NOTE;
  return count;
}

/* The latest message that starts at or before the finding. */
static const Topic *topic_at(const Outline *outline, const Finding *finding) {
  size_t low = 0;
  for (size_t high = outline->topics.count; low < high;) {
    size_t middle = (low + high) / 2;
    const Topic *topic = outline->topics.items[middle];
    const Item *item = topic->item ? topic->item : outline->topics.items[middle + 1]->item;
    if (location_compare(item->start, finding->location) <= 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low ? outline->topics.items[low - 1] : &outline->root;
}

static bool is_of(const Finding *finding, const Rule *rule) {
  return finding->severity > SEVERITY_NOTE && strcmp(finding->rule->id, rule->id) == 0;
}

/* The first of the rule's findings that the other trace does not have at the same message. */
static const Finding *choose_example(const Outline *more, const Outline *fewer, const Rule *rule) {
  Map shared = {0};
  VEC_EACH (finding, &fewer->transcript.check.findings) {
    uintptr_t twin = is_of(finding, rule) ? (uintptr_t)topic_at(fewer, finding)->twin : 0;
    ++*MAP_PUT(&shared, ((Str){(const char *)&twin, sizeof twin}), size_t);
  }
  const Finding *example = NULL;
  VEC_EACH (finding, &more->transcript.check.findings) {
    if (example || !is_of(finding, rule))
      continue;
    uintptr_t topic = (uintptr_t)topic_at(more, finding);
    size_t *left = MAP_PUT(&shared, ((Str){(const char *)&topic, sizeof topic}), size_t);
    if ((*left)-- == 0)
      example = finding;
  }
  map_free(&shared);
  return example;
}

void compare_findings(Comparison *comparison) {
  const Outline *outlines = comparison->outlines;
  for (int more = OLD; more <= NEW; more++) {
    VEC_EACH (tally, &outlines[more].transcript.check.tallies) {
      const Rule *rule = (*tally)->rule;
      FindingShift shift = {rule,
                            {count_findings(&outlines[OLD].transcript.check, rule),
                             count_findings(&outlines[NEW].transcript.check, rule)}};
      if (shift.counts[more] <= shift.counts[!more])
        continue;
      shift.example = choose_example(&outlines[more], &outlines[!more], rule);
      VEC_PUSH(&comparison->findings, shift);
    }
  }
}

/* ---- Latencies ---- */

typedef struct {
  const Topic *subject;
  VEC(int64_t) times[2];
} Latencies;

static int64_t latency_of(const Topic *request) {
  int64_t latency;
  if (!request || !request->reply || request->item->time == NO_TIME ||
      request->reply->item->time == NO_TIME ||
      __builtin_sub_overflow(request->reply->item->time, request->item->time, &latency))
    return NO_TIME;
  return MAX_OF(latency, 0);
}

static int compare_times(const void *a, const void *b) {
  return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static void weigh_latencies(Comparison *comparison, Latencies *latencies) {
  LatencyShift shift = {latencies->subject, latencies->times[NEW].count};
  for (int version = OLD; version <= NEW; version++) {
    qsort(latencies->times[version].items, shift.count, sizeof(int64_t), compare_times);
    shift.medians[version] = latencies->times[version].items[(shift.count - 1) / 2];
    VEC_FREE(&latencies->times[version]);
  }
  int64_t least = MIN_OF(shift.medians[OLD], shift.medians[NEW]);
  int64_t most = MAX_OF(shift.medians[OLD], shift.medians[NEW]);
  if (most - least >= NOTABLE_LATENCY && most / NOTABLE_FACTOR >= least)
    VEC_PUSH(&comparison->latencies, shift);
}

void compare_latencies(Comparison *comparison) {
  Map by_heading = {0};
  VEC_EACH (each, &comparison->outlines[NEW].topics) {
    const Topic *new = *each;
    if (latency_of(new) == NO_TIME || latency_of(new->twin) == NO_TIME)
      continue;
    Str key = {(const char *)&new->heading, sizeof new->heading};
    Latencies *latencies = MAP_PUT(&by_heading, key, Latencies);
    latencies->subject = new;
    VEC_PUSH(&latencies->times[OLD], latency_of(new->twin));
    VEC_PUSH(&latencies->times[NEW], latency_of(new));
  }
  for (MapEntry *entry = by_heading.oldest; entry; entry = entry->newer)
    weigh_latencies(comparison, map_block(entry));
  map_free(&by_heading);
}

void comparison_free(Comparison *comparison) {
  VEC_EACH (difference, &comparison->differences)
    VEC_FREE(&difference->changes);
  VEC_FREE(&comparison->differences);
  VEC_FREE(&comparison->findings);
  VEC_FREE(&comparison->latencies);
  outline_close(&comparison->outlines[OLD]);
  outline_close(&comparison->outlines[NEW]);
  arena_free(&comparison->arena);
}
