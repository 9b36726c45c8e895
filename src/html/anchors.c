#include "html/anchors.h"

/* A location whose row we are looking for. */
typedef struct {
  Location location;
  const Finding *finding; /* NULL for a related location */
  size_t index;           /* among the anchors */

  /* Of the rows that start after the previous location and not after this one, the last. */
  uint64_t nearest_row;
  Location nearest_start;
  size_t quoted; /* how many locations, from this one on, have found the row that they quote */
} Target;

typedef VEC(Target) Targets;

typedef struct {
  Anchors anchors;
  Targets frames; /* by number */
  size_t frames_found;
  Targets others; /* by connection, line and column */
} AnchorSearch;

static int compare_numbers(uint64_t a, uint64_t b) {
  return (a > b) - (a < b);
}

static int compare_locations(Location a, Location b) {
  int order = compare_numbers(a.connection, b.connection);
  return order ? order : location_compare(a, b);
}

static int compare_targets(const void *first, const void *second) {
  const Target *a = first;
  const Target *b = second;
  int order = a->location.frame ? compare_numbers(a->location.frame, b->location.frame)
                                : compare_locations(a->location, b->location);
  return order ? order : compare_numbers(a->index, b->index);
}

static void add_target(AnchorSearch *search, Location location, const Finding *finding) {
  Targets *targets = location.frame ? &search->frames : &search->others;
  if (location.frame || location.line)
    VEC_PUSH(targets, (Target){location, finding, search->anchors.count, NO_ROW});
  VEC_PUSH(&search->anchors, NO_ROW);
}

static void sort(Targets *targets) {
  if (targets->count)
    qsort(targets->items, targets->count, sizeof(Target), compare_targets);
}

/* The index of the first that is not before `start`. */
static size_t first_from(const Targets *targets, Location start) {
  size_t low = 0;
  for (size_t high = targets->count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (compare_locations(targets->items[middle].location, start) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static bool quotes(const Target *target, const PageRow *row) {
  const Excerpt *excerpt = target->finding ? &target->finding->excerpt : NULL;
  return excerpt && excerpt->size && compare_locations(target->location, row->start) == 0 &&
         str_find(row->text, (Str){excerpt->text.data + excerpt->start, excerpt->size});
}

/* One record can hold many lines of noise or stderr, and findings about them all have the record's
 * location. So each line takes the next findings whose excerpt it contains, at most one a rule. */
static void match_quotes(AnchorSearch *search, size_t first, const PageRow *row, uint64_t ordinal) {
  Target *targets = search->others.items;
  const Rule *previous = NULL;
  for (size_t i = first + targets[first].quoted; i < search->others.count; i++) {
    if (!quotes(&targets[i], row) || targets[i].finding->rule == previous)
      return;
    previous = targets[i].finding->rule;
    search->anchors.items[targets[i].index] = ordinal;
    targets[first].quoted++;
  }
}

/* Frames come in order, so one cursor finds them. Other rows need a search: the reader holds back
 * an unfinished message until it knows that the rest will not come. */
static void visit_row(void *context, const PageRow *row, uint64_t ordinal) {
  AnchorSearch *search = context;
  const Targets *frames = &search->frames;
  while (search->frames_found < frames->count &&
         frames->items[search->frames_found].location.frame == row->frame)
    search->anchors.items[frames->items[search->frames_found++].index] = ordinal;

  size_t first = first_from(&search->others, row->start);
  if (first == search->others.count)
    return;
  Target *target = &search->others.items[first];
  if (target->location.connection != row->start.connection)
    return;
  if (location_compare(row->start, target->nearest_start) >= 0) {
    target->nearest_row = ordinal;
    target->nearest_start = row->start;
  }
  if (!row->frame)
    match_quotes(search, first, row, ordinal);
}

/* A location whose excerpt is in no row belongs to its connection's last row that starts at or
 * before it. */
static void use_nearest_rows(AnchorSearch *search) {
  uint64_t row = NO_ROW;
  uint32_t connection = 0;
  VEC_EACH (target, &search->others) {
    if (target->nearest_row != NO_ROW || target->location.connection != connection)
      row = target->nearest_row;
    connection = target->location.connection;
    if (search->anchors.items[target->index] == NO_ROW)
      search->anchors.items[target->index] = row;
  }
}

Anchors anchors_find(const CheckResult *result, Spool *spool) {
  AnchorSearch search = {0};
  VEC_EACH (finding, &result->findings) {
    add_target(&search, finding->location, finding);
    for (size_t i = 0; i < finding->related_count; i++)
      add_target(&search, finding->related[i].path ? (Location){0} : finding->related[i].location,
                 NULL);
  }
  sort(&search.frames);
  sort(&search.others);
  if (search.anchors.count)
    spool_read(spool, visit_row, &search);
  if (!spool->failure.message)
    use_nearest_rows(&search);
  VEC_FREE(&search.frames);
  VEC_FREE(&search.others);
  return search.anchors;
}

int ordinals_compare(const void *first, const void *second) {
  return compare_numbers(*(const uint64_t *)first, *(const uint64_t *)second);
}
