#include "reduce/shorten.h"

#include "base/utf8.h"
#include "view/marks.h"
#include "json/escape.h"

/* Short values are often names, paths and capabilities, which a live backend would miss. */
enum { LONG_LIST_BYTES = 400, LONG_STRING_BYTES = 120, KEPT_CHARACTERS = 48 };

static bool holds(const JsonNode *outer, const JsonNode *inner) {
  return outer <= inner && inner < outer + outer->span;
}

/* Where the finding is for an index of 0, and else where its evidence is. */
static Location cited_location(const Finding *fault, size_t index) {
  if (index == 0)
    return fault->location;
  return fault->related[index - 1].path ? (Location){0} : fault->related[index - 1].location;
}

typedef VEC(const JsonNode *) Values;

/* The values of a line that the fault rests on. False when it cites the line, but there is no
 * telling where. */
static bool find_cited(const Search *search, const Line *line, Values *cited) {
  const Finding *fault = search->verdict.fault;
  cited->count = 0;
  for (size_t i = 0; i <= fault->related_count; i++) {
    Location location = cited_location(fault, i);
    if (draft_line(search->draft, location.line) != line)
      continue;
    const JsonNode *value = draft_value_at(search->draft, location);
    if (!value)
      return false;
    if (value != line->frame->value)
      VEC_PUSH(cited, value);
  }
  return true;
}

/* ---- Elements and members ---- */

/* Tries to do without `count` children of a container, from the one at `first`. */
static bool remove_children(Search *search, size_t index, size_t container, size_t first,
                            size_t count) {
  Line *line = &search->draft->lines.items[index];
  Values cited = {0};
  size_t position = 0;
  if (find_cited(search, line, &cited)) {
    JSON_EACH (child, line->frame->value + container) {
      bool is_wanted = position < first || position - first >= count;
      position++;
      VEC_EACH (value, &cited)
        is_wanted |= holds(child, *value) || holds(*value, child);
      if (!is_wanted)
        draft_edit(search->draft, line, child, (Str){0});
    }
  }
  VEC_FREE(&cited);
  return line->edits.count && search_cut(search);
}

/* NULL past the last one. */
static const JsonNode *value_at(const Search *search, size_t index, size_t position) {
  const Item *frame = search->draft->lines.items[index].frame;
  return frame && position < frame->value->span ? frame->value + position : NULL;
}

static bool is_long_list(const JsonNode *value) {
  return json_is(value, NODE_ARRAY) && value->size > LONG_LIST_BYTES && value->count > 1;
}

/* One element stays, to show what the list held. */
static void shorten_list(Search *search, size_t index, size_t list) {
  for (size_t count = value_at(search, index, list)->count; count && search->effort; count /= 2) {
    size_t first = 0;
    for (const JsonNode *now; is_long_list(now = value_at(search, index, list)) &&
                              first < now->count && search->effort;) {
      size_t taken = MIN_OF(count, now->count - (size_t)1);
      if (!remove_children(search, index, list, first, taken))
        first += taken;
    }
  }
}

static void shorten_lists(Search *search) {
  for (size_t index = 0; index < search->draft->lines.count; index++)
    for (size_t position = 0; value_at(search, index, position); position++)
      if (is_long_list(value_at(search, index, position)))
        shorten_list(search, index, position);
}

/* Tries the member or element that has the finding, and then each that holds it. */
static bool remove_faulty_value(Search *search, Location location) {
  const JsonNode *value = draft_value_at(search->draft, location);
  size_t index = location.line - 1;
  const JsonNode *frame = value ? value_at(search, index, 0) : NULL;
  for (const JsonNode *parent = value; parent != frame;) {
    size_t position;
    if (!holds(--parent, value))
      continue;
    json_child_toward(parent, value, &position);
    if (remove_children(search, index, (size_t)(parent - frame), position, 1))
      return true;
  }
  return false;
}

static void remove_other_faults(Search *search) {
  for (size_t i = 0; i < search->verdict.check.findings.count && search->effort;) {
    const Finding *finding = &search->verdict.check.findings.items[i];
    if (!verdict_is_other(&search->verdict, finding) ||
        !remove_faulty_value(search, finding->location))
      i++;
  }
}

/* ---- Strings ----
 *
 * All strings that start alike are cut alike. So those that were equal stay equal, and two that a
 * rule finds different after the cut were different before it. */

typedef struct {
  bool is_long, is_needed;
} Opening;

/* Calls for each string that has more than KEPT_CHARACTERS, with that many. */
typedef void (*StringVisitor)(Search *search, Line *line, const JsonNode *string, Str opening,
                              void *context);

static void visit_strings(Search *search, StringVisitor visit, void *context) {
  Arena arena = {0};
  VEC_EACH (line, &search->draft->lines) {
    const JsonNode *frame = line->frame ? line->frame->value : NULL;
    for (const JsonNode *value = frame; frame && value < frame + frame->span; value++) {
      Str text = value->type == NODE_STRING ? json_decoded(value, &arena) : (Str){0};
      Str opening = utf8_prefix(text, KEPT_CHARACTERS);
      if (opening.size < text.size)
        visit(search, line, value, opening, context);
    }
    arena_reset(&arena);
  }
  arena_free(&arena);
}

static void note_opening(Search *search, Line *line, const JsonNode *string, Str text,
                         void *openings) {
  (void)search, (void)line;
  MAP_PUT(openings, text, Opening)->is_long |= string->size > LONG_STRING_BYTES;
}

static void note_needed(Map *openings, const JsonNode *value, Arena *arena) {
  if (json_is(value, NODE_STRING))
    MAP_PUT(openings, utf8_prefix(json_decoded(value, arena), KEPT_CHARACTERS), Opening)
        ->is_needed = true;
}

/* The value at fault, and ids and masks, which mean nothing when they are cut. */
static void note_all_needed(const Search *search, Map *openings) {
  Arena arena = {0};
  note_needed(openings, draft_value_at(search->draft, search->verdict.fault->location), &arena);
  VEC_EACH (line, &search->draft->lines) {
    Description description = line->frame
                                  ? transcript_describe(&search->draft->transcript, line->frame)
                                  : (Description){0};
    for (size_t i = 0; i < description.count; i++)
      if (description.marks[i].kind == MARK_ID || description.marks[i].kind == MARK_SECRET)
        note_needed(openings, description.marks[i].node, &arena);
  }
  arena_free(&arena);
}

typedef struct {
  const Map *openings;
  const MapEntry *only; /* NULL for all */
} Clipping;

static bool is_to_be_cut(MapEntry *entry) {
  const Opening *opening = map_block(entry);
  return opening->is_long && !opening->is_needed;
}

static void clip_string(Search *search, Line *line, const JsonNode *string, Str text,
                        void *context) {
  const Clipping *clipping = context;
  MapEntry *entry = map_find(clipping->openings, text);
  if (!entry || !is_to_be_cut(entry) || (clipping->only && entry != clipping->only))
    return;
  Buf json = {0};
  json_add_string(&json, text);
  draft_edit(search->draft, line, string, buf_str(&json));
  buf_free(&json);
}

static bool clip_strings(Search *search, Clipping clipping) {
  visit_strings(search, clip_string, &clipping);
  return search_cut(search);
}

static void shorten_strings(Search *search) {
  Map openings = {0};
  visit_strings(search, note_opening, &openings);
  note_all_needed(search, &openings);
  if (!clip_strings(search, (Clipping){&openings}))
    for (MapEntry *entry = openings.oldest; entry && search->effort; entry = entry->newer)
      if (is_to_be_cut(entry))
        clip_strings(search, (Clipping){&openings, entry});
  map_free(&openings);
}

void shorten_values(Search *search) {
  shorten_strings(search);
  shorten_lists(search);
  remove_other_faults(search);
}
