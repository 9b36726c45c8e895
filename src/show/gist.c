#include "show/gist.h"

#include "base/hash.h"
#include "base/text.h"
#include "base/utf8.h"
#include "view/marks.h"

enum {
  LEAST_ALIKE = 4, /* with fewer frames, to have a member alike is chance */
  MOST_ALIKE = 16, /* members that are looked for in every frame */
  ID_CHARACTERS = 8,
  LONG_ID = 20,
  STRING_CHARACTERS = 60,
  INDENT = 2,
};

typedef struct {
  Buf *out;
  size_t enough;
  const JsonNode *frame;
  const Mark **marks; /* by node; NULL when no mark is on a long id */
  Str label;
  const Boilerplate *boilerplate;
} Gist;

static bool has_member(const JsonNode *frame, MapEntry *entry) {
  const JsonNode *member = json_named(frame, map_key(entry));
  return member && hash_bytes(json_text(member)) == *(uint64_t *)map_block(entry);
}

void boilerplate_learn(Boilerplate *boilerplate, const JsonNode *frame) {
  if (boilerplate->frames++ == 0 && frame->type == NODE_OBJECT)
    JSON_EACH (member, frame)
      if (member->depth == 0 && boilerplate->members.count < MOST_ALIKE)
        *MAP_PUT(&boilerplate->members, json_raw_key(member), uint64_t) =
            hash_bytes(json_text(member));
  for (MapEntry *entry = boilerplate->members.oldest, *next; entry; entry = next) {
    next = entry->newer;
    if (!has_member(frame, entry))
      map_remove(&boilerplate->members, entry);
  }
}

bool boilerplate_is_known(const Boilerplate *boilerplate) {
  return boilerplate->frames >= LEAST_ALIKE;
}

void boilerplate_free(Boilerplate *boilerplate) {
  map_free(&boilerplate->members);
}

static bool label_has_word(Str label, Str word) {
  const char *at = word.size && word.size <= label.size ? str_find(label, word) : NULL;
  return at && (at == label.data || at[-1] == ' ') &&
         (at + word.size == label.data + label.size || at[word.size] == ' ');
}

static bool is_redundant(const Gist *gist, const JsonNode *member) {
  if (member->type == NODE_STRING && label_has_word(gist->label, json_raw_string(member)))
    return true;
  return boilerplate_is_known(gist->boilerplate) &&
         map_find(&gist->boilerplate->members, json_raw_key(member));
}

static bool marks_long_id(const Mark *mark) {
  return mark && mark->kind == MARK_ID && json_is(mark->node, NODE_STRING) &&
         mark->node->size >= LONG_ID && utf8_count(json_raw_string(mark->node)) >= LONG_ID;
}

static bool is_long_id(const Gist *gist, const JsonNode *value) {
  return gist->marks && marks_long_id(gist->marks[value - gist->frame]);
}

static void add_string(const Gist *gist, const JsonNode *string) {
  Str text = json_raw_string(string);
  buf_add_char(gist->out, '"');
  if (is_long_id(gist, string)) {
    /* Its end, since ids that are counted, or made from the time, start alike. */
    buf_add(gist->out, STR("…"));
    buf_add(gist->out, str_after(text, utf8_prefix(text, utf8_count(text) - ID_CHARACTERS).size));
  } else {
    text_add_clipped(gist->out, text, STRING_CHARACTERS);
  }
  buf_add_char(gist->out, '"');
}

static void add_value(const Gist *gist, const JsonNode *value);

static void add_child(const Gist *gist, const JsonNode *parent, const JsonNode *child,
                      size_t start) {
  bool is_member = parent->type == NODE_OBJECT;
  if (gist->out->size > gist->enough ||
      (is_member && parent == gist->frame && is_redundant(gist, child)))
    return;
  if (gist->out->size > start)
    buf_add_char(gist->out, ' ');
  if (is_member) {
    text_add_clipped(gist->out, json_raw_key(child), STRING_CHARACTERS);
    buf_add_char(gist->out, '=');
  }
  add_value(gist, child);
}

/* An object's long ids come last, so that they are what a narrow terminal loses. */
static void add_children(const Gist *gist, const JsonNode *parent) {
  size_t start = gist->out->size;
  bool has_long_ids = false;
  JSON_EACH (child, parent) {
    if (gist->out->size > gist->enough)
      return;
    if (parent->type == NODE_OBJECT && is_long_id(gist, child))
      has_long_ids = true;
    else
      add_child(gist, parent, child, start);
  }
  if (!has_long_ids)
    return;
  JSON_EACH (child, parent)
    if (is_long_id(gist, child))
      add_child(gist, parent, child, start);
}

static void add_value(const Gist *gist, const JsonNode *value) {
  if (value->type == NODE_STRING) {
    add_string(gist, value);
  } else if (value->depth == 0) {
    text_add_clipped(gist->out, json_text(value), STRING_CHARACTERS);
  } else {
    buf_add_char(gist->out, value->text[0]);
    add_children(gist, value);
    buf_add_char(gist->out, value->text[value->size - 1]);
  }
}

void gist_add(Buf *out, const JsonNode *frame, Description description,
              const Boilerplate *boilerplate, size_t enough) {
  Arena arena = {0};
  Gist gist = {out, enough, frame, NULL, description.label, boilerplate};
  for (size_t i = 0; i < description.count && !gist.marks; i++)
    if (marks_long_id(&description.marks[i]))
      gist.marks = marks_by_node(description, frame, &arena);
  if (frame->type == NODE_OBJECT)
    add_children(&gist, frame);
  else
    add_value(&gist, frame);
  arena_free(&arena);
}

static void add_indented(Page *page, const JsonNode *value, size_t margin) {
  if (value->depth == 0) {
    page_add(page, STYLE_PLAIN, json_text(value));
    return;
  }
  buf_add_char(&page->text, value->text[0]);
  JSON_EACH (child, value) {
    buf_add(&page->text, child == value + 1 ? STR("\n") : STR(",\n"));
    buf_add_spaces(&page->text, margin + INDENT);
    if (value->type == NODE_OBJECT) {
      Str key = json_raw_key(child);
      page_add(page, STYLE_BLUE, (Str){key.data - 1, key.size + 2});
      buf_add(&page->text, STR(": "));
    }
    add_indented(page, child, margin + INDENT);
  }
  if (value->span > 1) {
    page_end_line(page);
    buf_add_spaces(&page->text, margin);
  }
  buf_add_char(&page->text, value->text[value->size - 1]);
}

void gist_add_in_full(Page *page, const JsonNode *value, size_t margin) {
  buf_add_spaces(&page->text, margin);
  add_indented(page, value, margin);
  page_end_line(page);
}
