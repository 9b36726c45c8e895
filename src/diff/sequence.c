/* Myers's algorithm finds the fewest insertions and deletions, at a cost that grows with their
 * number, so it is given up after MOST_EDITS. The lists are then divided at the keys that each has
 * just once, as in a patience diff, and each part is followed MOST_EDITS at a time. */
#include "diff/sequence.h"

#include "base/map.h"
#include "base/vec.h"

enum { MOST_EDITS = 1024 };

typedef struct {
  size_t old, new;
} IndexPair;

typedef struct {
  Sequence old, new;
  size_t *matches;
  /* For a path with so many edits, of which so many are deletions: the furthest that it gets. */
  VEC(IndexPair) reach;
} Aligner;

static IndexPair *reach_of(const Aligner *matcher, size_t edits, size_t deletions) {
  return &matcher->reach.items[edits * (edits + 1) / 2 + deletions];
}

static bool is_within(IndexPair point, IndexPair end) {
  return point.old <= end.old && point.new <= end.new;
}

/* Where the best such path is just after its last edit. It may lie beyond `end`. */
static IndexPair after_edit(const Aligner *matcher, size_t edits, size_t deletions, IndexPair end,
                            bool *is_deletion) {
  IndexPair deleted = deletions ? *reach_of(matcher, edits - 1, deletions - 1) : end;
  IndexPair inserted = deletions < edits ? *reach_of(matcher, edits - 1, deletions) : end;
  deleted.old++;
  inserted.new ++;
  *is_deletion =
      !is_within(inserted, end) || (is_within(deleted, end) && deleted.old > inserted.old);
  return *is_deletion ? deleted : inserted;
}

static void match_along(Aligner *matcher, IndexPair start, IndexPair end, size_t edits,
                        size_t deletions) {
  for (;; edits--) {
    bool is_deletion = false;
    IndexPair at = edits ? after_edit(matcher, edits, deletions, end, &is_deletion) : start;
    for (; at.old < reach_of(matcher, edits, deletions)->old; at.old++)
      matcher->matches[at.old] = at.new ++;
    if (edits == 0)
      return;
    deletions -= is_deletion;
  }
}

/* Matches along the path that gets furthest with MOST_EDITS, and returns where it ends. Among
 * equals that is the one which leaves the two rests nearest in length. */
static IndexPair follow(Aligner *matcher, IndexPair start, IndexPair end) {
  matcher->reach.count = 0;
  IndexPair best = start;
  size_t best_edits = 0;
  size_t best_deletions = 0;
  size_t most = 0;
  for (size_t edits = 0; edits <= MOST_EDITS && (best.old < end.old || best.new < end.new);
       edits++) {
    for (size_t deletions = 0; deletions <= edits; deletions++) {
      bool is_deletion;
      IndexPair at = edits ? after_edit(matcher, edits, deletions, end, &is_deletion) : start;
      while (at.old < end.old && at.new < end.new &&
             matcher->old.keys[at.old] == matcher->new.keys[at.new])
        at = (IndexPair){at.old + 1, at.new + 1};
      VEC_PUSH(&matcher->reach, at);
      size_t rest = MAX_OF(end.old - at.old, end.new - at.new);
      size_t best_rest = MAX_OF(end.old - best.old, end.new - best.new);
      if (is_within(at, end) &&
          (at.old + at.new > most || (at.old + at.new == most &&rest < best_rest))) {
        best = at;
        best_edits = edits;
        best_deletions = deletions;
        most = at.old + at.new;
      }
    }
  }
  match_along(matcher, start, end, best_edits, best_deletions);
  return best;
}

static void match_between(Aligner *matcher, IndexPair at, IndexPair end) {
  while (at.old < end.old && at.new < end.new)
    at = follow(matcher, at, end);
}

typedef struct {
  size_t old_count, new_count, new_index;
} Occurrences;

typedef struct {
  IndexPair point;
  size_t previous; /* in the longest rising chain that ends here; NO_MATCH for the first */
} Anchor;

typedef VEC(Anchor) Anchors;

static Occurrences *occurrences(Map *map, const uint64_t *key) {
  return MAP_PUT(map, ((Str){(const char *)key, sizeof *key}), Occurrences);
}

static void find_unique(const Aligner *matcher, Anchors *anchors) {
  Map map = {0};
  for (size_t i = 0; i < matcher->old.count; i++)
    occurrences(&map, &matcher->old.keys[i])->old_count++;
  for (size_t i = 0; i < matcher->new.count; i++) {
    Occurrences *seen = occurrences(&map, &matcher->new.keys[i]);
    seen->new_count++;
    seen->new_index = i;
  }
  for (size_t i = 0; i < matcher->old.count; i++) {
    const Occurrences *seen = occurrences(&map, &matcher->old.keys[i]);
    if (seen->old_count == 1 && seen->new_count == 1)
      VEC_PUSH(anchors, (Anchor){{i, seen->new_index}});
  }
  map_free(&map);
}

/* Returns the last anchor of the longest chain that rises in both lists, or NO_MATCH. */
static size_t chain(Anchors *anchors) {
  size_t *ends =
      mem_zeroed(anchors->count + 1, sizeof *ends); /* of the best chain of each length */
  size_t longest = 0;
  for (size_t i = 0; i < anchors->count; i++) {
    size_t low = 0;
    for (size_t high = longest; low < high;) {
      size_t middle = (low + high) / 2;
      if (anchors->items[ends[middle]].point.new < anchors->items[i].point.new)
        low = middle + 1;
      else
        high = middle;
    }
    anchors->items[i].previous = low ? ends[low - 1] : NO_MATCH;
    ends[low] = i;
    longest = MAX_OF(longest, low + 1);
  }
  size_t last = longest ? ends[longest - 1] : NO_MATCH;
  free(ends);
  return last;
}

static void match_by_anchors(Aligner *matcher, IndexPair end) {
  Anchors anchors = {0};
  find_unique(matcher, &anchors);
  for (size_t i = chain(&anchors); i < anchors.count; i = anchors.items[i].previous) {
    IndexPair anchor = anchors.items[i].point;
    matcher->matches[anchor.old] = anchor.new;
    match_between(matcher, (IndexPair){anchor.old + 1, anchor.new + 1}, end);
    end = anchor;
  }
  match_between(matcher, (IndexPair){0}, end);
  VEC_FREE(&anchors);
}

static void clear_matches(Aligner *matcher) {
  for (size_t i = 0; i < matcher->old.count; i++)
    matcher->matches[i] = NO_MATCH;
}

size_t *sequence_match(Sequence old, Sequence new) {
  Aligner matcher = {old, new, mem_zeroed(old.count + 1, sizeof(size_t))};
  IndexPair end = {old.count, new.count};
  clear_matches(&matcher);
  IndexPair reached = old.count && new.count ? follow(&matcher, (IndexPair){0}, end) : end;
  if (reached.old < end.old || reached.new < end.new) {
    clear_matches(&matcher);
    match_by_anchors(&matcher, end);
  }
  VEC_FREE(&matcher.reach);
  return matcher.matches;
}
