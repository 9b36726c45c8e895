#include "reduce/drop.h"

/* Up to how many records it is affordable to try all stretches and pairs. */
enum { SHORT_DRAFT = 80 };

/* Lines are named by their index here, since each cut that is made replaces them. */
static Line *line_at(const Search *search, size_t index) {
  return &search->draft->lines.items[index];
}

static size_t line_count(const Search *search) {
  return search->draft->lines.count;
}

static Search *with_stretch(Search *search, size_t from, size_t to) {
  for (size_t i = from; i < to; i++)
    search_drop(search, line_at(search, i));
  return search;
}

static size_t next_pinned(const Search *search, size_t from) {
  while (from < line_count(search) && !line_at(search, from)->is_pinned)
    from++;
  return from;
}

/* All that follows the fault. A header goes too, as it would make the fixture a trace that is cut
 * short. */
static void drop_tail(Search *search) {
  size_t end = line_count(search);
  while (end && !line_at(search, end - 1)->is_pinned)
    end--;
  if (search->draft->transcript.items.items->event == EVENT_HEADER)
    search_drop(search, line_at(search, 0));
  search_cut(with_stretch(search, end, line_count(search)));
}

/* Where the stretch from `start` has come round `*rounds` times, or as often as it can before a
 * pinned line. */
static size_t end_of_rounds(const Search *search, size_t start, size_t *rounds) {
  size_t limit = MIN_OF(next_pinned(search, start) + 1, line_count(search));
  size_t end = start;
  size_t count = 0;
  for (size_t i = start + 1; i < limit && count < *rounds; i++) {
    if (line_at(search, i)->kind == line_at(search, start)->kind) {
      end = i;
      count++;
    }
  }
  *rounds = count;
  return end;
}

static Search *with_rounds(Search *search, size_t start, size_t rounds) {
  return with_stretch(search, start, end_of_rounds(search, start, &rounds));
}

/* If one round cannot go, it is not worth looking for how many can. */
static bool drop_rounds(Search *search, size_t start) {
  size_t rounds = SIZE_MAX;
  size_t end = end_of_rounds(search, start, &rounds);
  if (rounds && end != next_pinned(search, start) && search_cut(with_stretch(search, start, end)))
    return true;
  if (rounds < 2 || !search_could_cut(with_rounds(search, start, 1)))
    return false;
  while (rounds /= 2)
    if (search_cut(with_rounds(search, start, rounds)))
      return true;
  return false;
}

/* Such as the start and the end of one activity, whatever lies between them. */
static bool drop_with_followers(Search *search, size_t index) {
  Line *line = line_at(search, index);
  if (!line->followers)
    return false;
  search_drop(search, line);
  for (const LineList *follower = line->followers; follower; follower = follower->next)
    search_drop(search, follower->line);
  return search_cut(search);
}

static bool drop_likely(Search *search, size_t index) {
  return search_cut(with_stretch(search, index, next_pinned(search, index))) ||
         drop_rounds(search, index);
}

static bool drop_singly(Search *search, size_t index) {
  return drop_likely(search, index) || drop_with_followers(search, index) ||
         search_cut(with_stretch(search, index, index + 1));
}

static bool drop_any(Search *search, size_t index) {
  for (size_t end = line_count(search); end > index + 1; end--) {
    if (line_at(search, end - 1)->is_pinned)
      continue;
    if (search_cut(with_stretch(search, index, end)) ||
        search_cut(with_stretch(with_stretch(search, index, index + 1), end - 1, end)))
      return true;
  }
  return false;
}

/* Whether anything was dropped. */
static bool sweep(Search *search, bool (*drop_at)(Search *, size_t)) {
  uint64_t cuts = search->cuts;
  for (size_t i = 0; i < line_count(search) && search->effort;)
    if (line_at(search, i)->is_pinned || !drop_at(search, i))
      i++;
  return search->cuts > cuts;
}

void drop_records(Search *search) {
  drop_tail(search);
  while (sweep(search, drop_likely) || sweep(search, drop_singly) ||
         (line_count(search) <= SHORT_DRAFT && sweep(search, drop_any)))
    continue;
}
