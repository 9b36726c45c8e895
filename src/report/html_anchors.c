#include "report/html_anchors.h"

typedef struct {
  Location location;
  const Finding *finding; /* NULL for a related place */
  size_t index;           /* among the anchors */

  /* Of the rows that start after the previous place and not after this one, the last. */
  uint64_t nearest_row;
  Location nearest_start;
  size_t quoted; /* how many places, from this one on, have found the row that they quote */
} Sought;

typedef VEC(Sought) Places;

typedef struct {
  Anchors anchors;
  Places frames; /* by number */
  size_t frames_found;
  Places others; /* by line and column */
} AnchorSearch;

static int compare_numbers(uint64_t a, uint64_t b) {
  return (a > b) - (a < b);
}

static Location position_of(const Sought *sought) {
  return sought->location;
}

static int compare_sought(const void *first, const void *second) {
  const Sought *a = first;
  const Sought *b = second;
  int order = a->location.frame ? compare_numbers(a->location.frame, b->location.frame)
                                : location_compare(position_of(a), position_of(b));
  return order ? order : compare_numbers(a->index, b->index);
}

static void seek(AnchorSearch *search, Location location, const Finding *finding) {
  Places *places = location.frame ? &search->frames : &search->others;
  if (location.frame || location.line)
    VEC_PUSH(places, (Sought){location, finding, search->anchors.count, NO_ROW});
  VEC_PUSH(&search->anchors, NO_ROW);
}

static void sort(Places *places) {
  if (places->count)
    qsort(places->items, places->count, sizeof(Sought), compare_sought);
}

/* The index of the first that is not before `start`. */
static size_t first_from(const Places *places, Location start) {
  size_t low = 0;
  for (size_t high = places->count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (location_compare(position_of(&places->items[middle]), start) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static bool quotes(const Sought *sought, const PageRow *row) {
  const Excerpt *excerpt = sought->finding ? &sought->finding->excerpt : NULL;
  return excerpt && excerpt->size && location_compare(position_of(sought), row->start) == 0 &&
         str_find(row->text, (Str){excerpt->text.data + excerpt->start, excerpt->size});
}

/* One record can hold many lines of noise or stderr. Each takes the next findings that quote it,
 * one of a rule. */
static void match_quotes(AnchorSearch *search, size_t first, const PageRow *row, uint64_t ordinal) {
  Sought *places = search->others.items;
  const Rule *previous = NULL;
  for (size_t i = first + places[first].quoted; i < search->others.count; i++) {
    if (!quotes(&places[i], row) || places[i].finding->rule == previous)
      return;
    previous = places[i].finding->rule;
    search->anchors.items[places[i].index] = ordinal;
    places[first].quoted++;
  }
}

/* Frames come in order. Other rows may not: half a message is held back until its fate is known. */
static void visit_row(void *context, const PageRow *row, uint64_t ordinal) {
  AnchorSearch *search = context;
  const Places *frames = &search->frames;
  while (search->frames_found < frames->count &&
         frames->items[search->frames_found].location.frame == row->frame)
    search->anchors.items[frames->items[search->frames_found++].index] = ordinal;

  size_t first = first_from(&search->others, row->start);
  if (first == search->others.count)
    return;
  Sought *sought = &search->others.items[first];
  if (location_compare(row->start, sought->nearest_start) >= 0) {
    sought->nearest_row = ordinal;
    sought->nearest_start = row->start;
  }
  if (!row->frame)
    match_quotes(search, first, row, ordinal);
}

/* A place that quotes no row belongs to the last that starts at or before it. */
static void settle_others(AnchorSearch *search) {
  uint64_t row = NO_ROW;
  VEC_EACH (sought, &search->others) {
    if (sought->nearest_row != NO_ROW)
      row = sought->nearest_row;
    if (search->anchors.items[sought->index] == NO_ROW)
      search->anchors.items[sought->index] = row;
  }
}

Anchors anchors_find(const CheckResult *result, Spool *spool) {
  AnchorSearch search = {0};
  VEC_EACH (finding, &result->findings) {
    seek(&search, finding->location, finding);
    for (size_t i = 0; i < finding->related_count; i++)
      seek(&search, finding->related[i].location, NULL);
  }
  sort(&search.frames);
  sort(&search.others);
  if (search.anchors.count)
    spool_read(spool, visit_row, &search);
  if (!spool->failure.message)
    settle_others(&search);
  VEC_FREE(&search.frames);
  VEC_FREE(&search.others);
  return search.anchors;
}

int ordinals_compare(const void *first, const void *second) {
  return compare_numbers(*(const uint64_t *)first, *(const uint64_t *)second);
}
