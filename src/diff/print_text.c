#include <inttypes.h>

#include "base/hash.h"
#include "base/text.h"
#include "base/utf8.h"
#include "diff/print.h"
#include "view/units.h"

enum {
  VALUE_CHARACTERS = 100,
  PAIR_CHARACTERS = 60, /* of each of two values on one line */
  GIST_CHARACTERS = 160,
  NAME_CHARACTERS = 80,
  CONTEXT_BYTES = 24, /* ahead of where two long values part */
  LIKE_SHOWN = 3,     /* of differences, or changes in a message, that are alike */
  NAMES_SHOWN = 12,
};

static const struct {
  const char *sign;
  Style style;
} looks[] = {
    [DIFFERENCE_ADDED] = {"+", STYLE_GREEN},     [DIFFERENCE_MISSING] = {"-", STYLE_RED},
    [DIFFERENCE_MOVED] = {">", STYLE_YELLOW},    [DIFFERENCE_CHANGED] = {"~", STYLE_YELLOW},
    [DIFFERENCE_OUTCOME] = {"!", STYLE_MAGENTA},
};

static void add_clipped(Page *page, Style style, Str text, size_t characters) {
  Str shown = utf8_prefix(text, characters);
  page_add(page, style, shown);
  if (shown.size < text.size)
    page_add(page, STYLE_DIM, STR("…"));
}

static void start_line(Page *page, const char *indent, DifferenceKind kind) {
  page_printf(page, looks[kind].style, "%s%s ", indent, looks[kind].sign);
}

/* The sender, the label and, in brackets, what the message is about. */
static void add_name(Page *page, const Topic *topic) {
  if (topic->item && side_name(topic->item->side))
    page_printf(page, STYLE_PLAIN, "%s ", side_name(topic->item->side));
  add_clipped(page, STYLE_BOLD, topic->label.size ? topic->label : STR("frame"), NAME_CHARACTERS);
  if (topic->about.size) {
    page_add(page, STYLE_PLAIN, STR(" ("));
    add_clipped(page, STYLE_PLAIN, topic->about, NAME_CHARACTERS);
    page_add(page, STYLE_PLAIN, STR(")"));
  }
}

/* ---- Values ---- */

static DifferenceKind kind_of(const Change *change) {
  if (!change->values[OLD].size)
    return DIFFERENCE_ADDED;
  return change->values[NEW].size ? DIFFERENCE_CHANGED : DIFFERENCE_MISSING;
}

/* Long values are shown from a little before they part. */
static void add_pair(Page *page, const Str values[2]) {
  size_t common = 0;
  while (common < MIN_OF(values[OLD].size, values[NEW].size) &&
         values[OLD].data[common] == values[NEW].data[common])
    common++;
  bool is_long = MAX_OF(values[OLD].size, values[NEW].size) > PAIR_CHARACTERS;
  size_t skipped = is_long && common > CONTEXT_BYTES ? common - CONTEXT_BYTES : 0;
  while (skipped && utf8_is_continuation(values[OLD].data[skipped]))
    skipped--;
  for (int version = OLD; version <= NEW; version++) {
    page_printf(page, STYLE_DIM, "%s%s", version == NEW ? " → " : "", skipped ? "…" : "");
    add_clipped(page, version == NEW ? STYLE_GREEN : STYLE_RED, str_after(values[version], skipped),
                PAIR_CHARACTERS);
  }
}

static void add_values(Page *page, const Change *change) {
  DifferenceKind kind = kind_of(change);
  if (kind == DIFFERENCE_CHANGED)
    add_pair(page, change->values);
  else
    add_clipped(page, looks[kind].style, change->values[kind == DIFFERENCE_ADDED ? NEW : OLD],
                VALUE_CHARACTERS);
}

static void add_change(Page *page, const Change *change) {
  start_line(page, "    ", kind_of(change));
  add_clipped(page, STYLE_PLAIN, change->path, GIST_CHARACTERS);
  page_add(page, STYLE_PLAIN, change->path.size ? STR(": ") : STR(""));
  add_values(page, change);
  page_end_line(page);
}

/* The changes in one message that are of one kind, and at one path but for the element. */
typedef VEC(const Change *) LikeChanges;

/* Elements that came or went are all named, and so are a few in which a value did. */
static void add_rest(Page *page, const LikeChanges *like) {
  bool is_whole = str_ends_with(like->items[0]->pattern, STR("[*]"));
  size_t shown = is_whole || like->count <= NAMES_SHOWN ? like->count : LIKE_SHOWN;
  page_printf(page, STYLE_DIM, "        and %s%zu more", is_whole ? "" : "in ", like->count - 1);
  for (size_t i = 1; i < like->count && i <= shown && like->items[i]->element.size; i++) {
    page_add(page, STYLE_DIM, i == 1 ? STR(": ") : STR(", "));
    add_clipped(page, STYLE_DIM, like->items[i]->element, NAME_CHARACTERS);
    if (i == shown && i + 1 < like->count)
      page_add(page, STYLE_DIM, STR(", …"));
  }
  page_end_line(page);
}

static uint64_t likeness_of(const Change *change) {
  return hash_pair(kind_of(change), hash_bytes(change->pattern));
}

static void add_changes(Page *page, const Changes *changes) {
  Map groups = {0};
  VEC_EACH (change, changes) {
    uint64_t likeness = likeness_of(change);
    LikeChanges *like =
        MAP_PUT(&groups, ((Str){(const char *)&likeness, sizeof likeness}), LikeChanges);
    VEC_PUSH(like, change);
  }
  for (MapEntry *entry = groups.oldest; entry; entry = entry->newer) {
    LikeChanges *like = map_block(entry);
    for (size_t i = 0; i < (like->count > LIKE_SHOWN ? 1 : like->count); i++)
      add_change(page, like->items[i]);
    if (like->count > LIKE_SHOWN)
      add_rest(page, like);
    VEC_FREE(like);
  }
  map_free(&groups);
}

/* ---- Messages ---- */

static void add_place(Page *page, const Topic *topic) {
  if (topic->item->frame)
    page_printf(page, STYLE_DIM, "%" PRIu64, topic->item->frame);
  else
    page_printf(page, STYLE_DIM, "at line %" PRIu64, topic->item->start.line);
}

/* "frame 9 → 10, in turn.start" */
static void add_places(Page *page, const Difference *difference) {
  const Topic *const *topics = difference->topics;
  const Topic *either = topics[NEW] ? topics[NEW] : topics[OLD];
  if (!either || !either->item)
    return;
  const char *version = topics[OLD] && topics[NEW] ? "" : topics[NEW] ? "new " : "old ";
  page_printf(page, STYLE_DIM, "  %s%s", version, either->item->frame ? "frame " : "");
  if (topics[OLD] && topics[NEW]) {
    add_place(page, topics[OLD]);
    page_add(page, STYLE_DIM, STR(" → "));
  }
  add_place(page, either);
  const Topic *owner = difference->subject->owner;
  if (difference->subject->kind == TOPIC_OTHER && owner->item) {
    page_add(page, STYLE_DIM, STR(", under "));
    add_clipped(page, STYLE_DIM, owner->label, NAME_CHARACTERS);
    page_printf(page, STYLE_DIM, " of frame %" PRIu64, owner->item->frame);
  }
  if (either->item->conn.size) {
    while (owner->item)
      owner = owner->owner;
    page_add(page, STYLE_DIM, STR(", on "));
    add_clipped(page, STYLE_DIM, owner->about, NAME_CHARACTERS);
  }
}

static void add_gist(Page *page, const Outline *outline, const Topic *topic, DifferenceKind kind) {
  Buf gist = {0};
  if (topic && topic->item)
    outline_add_gist(&gist, outline, topic, (size_t)UTF8_MAX_BYTES * GIST_CHARACTERS);
  if (gist.size) {
    start_line(page, "    ", kind);
    add_clipped(page, STYLE_PLAIN, buf_str(&gist), GIST_CHARACTERS);
    page_end_line(page);
  }
  buf_free(&gist);
}

static void add_extent(Page *page, const Topic *topic) {
  if (topic->pieces > 1)
    page_printf(page, STYLE_PLAIN, ", in %" PRIu64 " pieces", topic->pieces);
  if (topic->reply)
    page_add(page, STYLE_PLAIN, STR(", with its reply"));
  if (topic->descendants)
    page_printf(page, STYLE_PLAIN, "%s %" PRIu64 " message%s under it",
                topic->reply ? " and" : ", with", topic->descendants,
                text_plural(topic->descendants));
}

static void add_difference(Page *page, const Outline *outlines, const Difference *difference) {
  DifferenceKind kind = difference->kind;
  start_line(page, "", kind);
  add_name(page, difference->subject);
  if (kind == DIFFERENCE_OUTCOME) {
    page_add(page, STYLE_PLAIN, STR(": "));
    add_pair(page, difference->outcomes);
  } else if (kind == DIFFERENCE_MOVED) {
    page_add(page, STYLE_PLAIN, STR(" has moved"));
  } else if (kind != DIFFERENCE_CHANGED) {
    add_extent(page, difference->subject);
  } else if (difference->subject != difference->topics[NEW]) {
    page_add(page, STYLE_PLAIN, STR(", the reply"));
  }
  add_places(page, difference);
  page_end_line(page);
  if (kind == DIFFERENCE_CHANGED) {
    add_changes(page, &difference->changes);
  } else if (kind != DIFFERENCE_MOVED) {
    add_gist(page, &outlines[OLD], difference->topics[OLD], DIFFERENCE_MISSING);
    add_gist(page, &outlines[NEW], difference->topics[NEW], DIFFERENCE_ADDED);
  }
}

typedef struct {
  size_t count, seen;
} LikeDifferences;

/* Those of one kind, in messages of one label and `about`, at the same paths. */
static LikeDifferences *like_differences(Map *groups, const Difference *difference) {
  uint64_t key[] = {difference->kind, difference->subject->heading,
                    hash_bytes(difference->outcomes[NEW]), 0};
  VEC_EACH (change, &difference->changes)
    key[COUNT_OF(key) - 1] += likeness_of(change);
  return MAP_PUT(groups, ((Str){(const char *)key, sizeof key}), LikeDifferences);
}

static void add_differences(Page *page, const Comparison *comparison) {
  Map groups = {0};
  VEC_EACH (difference, &comparison->differences)
    like_differences(&groups, difference)->count++;
  VEC_EACH (difference, &comparison->differences) {
    LikeDifferences *like = like_differences(&groups, difference);
    if (++like->seen <= LIKE_SHOWN)
      add_difference(page, comparison->outlines, difference);
    if (like->seen == LIKE_SHOWN && like->count > LIKE_SHOWN) {
      page_printf(page, STYLE_DIM, "    and %zu more like this", like->count - LIKE_SHOWN);
      page_end_line(page);
    }
  }
  map_free(&groups);
}

/* ---- The rest ---- */

static void add_finding(Page *page, const FindingShift *shift) {
  bool is_new = shift->counts[NEW] > shift->counts[OLD];
  start_line(page, "", is_new ? DIFFERENCE_ADDED : DIFFERENCE_MISSING);
  page_add(page, STYLE_PLAIN, STR("findings of "));
  page_add(page, STYLE_BOLD, str_from(shift->rule->id));
  page_printf(page, STYLE_PLAIN, ": %" PRIu64 " → %" PRIu64, shift->counts[OLD],
              shift->counts[NEW]);
  page_end_line(page);
  const Finding *example = shift->example;
  if (!example)
    return;
  page_printf(page, STYLE_PLAIN, "    %s: %.*s", severity_name(example->severity),
              STR_ARG(example->message));
  if (example->location.frame)
    page_printf(page, STYLE_DIM, "  %s frame %" PRIu64, is_new ? "new" : "old",
                example->location.frame);
  page_end_line(page);
}

static void add_latency(Page *page, const LatencyShift *shift) {
  Arena arena = {0};
  page_add(page, STYLE_CYAN,
           shift->medians[NEW] > shift->medians[OLD] ? STR("  slower: ") : STR("  faster: "));
  add_name(page, shift->subject);
  page_printf(page, STYLE_PLAIN, ", %s → %s", units_duration(&arena, shift->medians[OLD]),
              units_duration(&arena, shift->medians[NEW]));
  if (shift->count > 1)
    page_printf(page, STYLE_DIM, "  median of %zu", shift->count);
  page_end_line(page);
  arena_free(&arena);
}

static void add_summary(Page *page, const Comparison *comparison) {
  static const char *const names[] = {"added", "missing", "moved", "changed",
                                      "with another outcome"};
  size_t counts[COUNT_OF(names)] = {0};
  VEC_EACH (difference, &comparison->differences)
    counts[difference->kind]++;
  const char *separator = "Messages: ";
  for (size_t kind = 0; kind < COUNT_OF(names); kind++) {
    if (counts[kind])
      page_printf(page, STYLE_BOLD, "%s%zu %s", separator, counts[kind], names[kind]);
    separator = counts[kind] ? ", " : separator;
  }
  if (!comparison->differences.count)
    page_add(page, STYLE_BOLD,
             comparison_differs(comparison) ? STR("The findings differ, though the messages do not")
                                            : STR("No differences"));
  page_end_line(page);
}

void print_text(Page *page, const Comparison *comparison) {
  for (int version = OLD; version <= NEW && comparison_differs(comparison); version++) {
    const Transcript *transcript = &comparison->outlines[version].transcript;
    page_printf(page, STYLE_BOLD, "%s %s", version == OLD ? "---" : "+++", transcript->input->name);
    page_printf(page, STYLE_DIM, "  %" PRIu64 " frame%s", transcript->check.frames,
                text_plural(transcript->check.frames));
    page_end_line(page);
  }
  add_differences(page, comparison);
  VEC_EACH (shift, &comparison->findings)
    add_finding(page, shift);
  VEC_EACH (shift, &comparison->latencies)
    add_latency(page, shift);
  add_summary(page, comparison);
}
