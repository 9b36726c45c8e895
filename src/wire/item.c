#include "wire/item.h"

#include "base/mem.h"
#include "base/utf8.h"

static const char *const side_names[] = {NULL, "client", "backend", "stderr"};
static const char *const framing_names[] = {"auto", "lines", "content-length", "u32be"};

const char *side_name(Side side) {
  return side_names[side];
}

Side side_from_name(Str name) {
  for (Side side = SIDE_CLIENT; side < COUNT_OF(side_names); side++)
    if (str_is(name, side_names[side]))
      return side;
  return SIDE_NONE;
}

const char *framing_name(Framing framing) {
  return framing_names[framing];
}

bool framing_from_name(Str name, Framing *framing) {
#pragma GCC unroll 4 /* so that each name is a constant: each record may come here */
  for (Framing known = FRAMING_AUTO; known < COUNT_OF(framing_names); known++) {
    if (str_is(name, framing_names[known])) {
      *framing = known;
      return true;
    }
  }
  return false;
}

const char *form_name(Form form) {
  static const char *const names[] = {"trace", "records", "fixture", "lines", "array", "document"};
  return names[form];
}

const char *ending_name(Ending ending) {
  static const char *const names[] = {"unknown", "whole", "cut"};
  return names[ending];
}

int location_compare(Location a, Location b) {
  if (a.line != b.line)
    return a.line < b.line ? -1 : 1;
  return (a.column > b.column) - (a.column < b.column);
}

Location location_after(Location start, Str text) {
  for (size_t i = 0; i < text.size; i++) {
    if (text.data[i] == '\n')
      start = (Location){.line = start.line + 1, .column = 1};
    else
      start.column += !utf8_is_continuation(text.data[i]);
  }
  return start;
}

static Str copy_text(Str text, Arena *arena) {
  return text.size ? arena_str(arena, text) : (Str){0};
}

static bool lies_in(const JsonNode *node, Str text) {
  return (uintptr_t)node->text - (uintptr_t)text.data < text.size;
}

/* Nodes whose text lies in the item's source or bytes point into the copy of those. */
static const JsonNode *copy_nodes(const JsonNode *node, const Item *from, const Item *to,
                                  Arena *arena) {
  bool is_in_source = lies_in(node, from->source);
  if (!is_in_source && !lies_in(node, from->text))
    return json_clone(node, arena_alloc(arena, json_clone_size(node)));
  const char *old_text = is_in_source ? from->source.data : from->text.data;
  const char *new_text = is_in_source ? to->source.data : to->text.data;
  JsonNode *copy = arena_copy(arena, node, node->span * sizeof *node);
  for (size_t i = 0; i < node->span; i++)
    copy[i].text = new_text + (node[i].text - old_text);
  return copy;
}

Item item_copy(const Item *item, Arena *arena) {
  Item copy = *item;
  copy.conn = copy_text(item->conn, arena);
  copy.text = copy_text(item->text, arena);
  copy.header = copy_text(item->header, arena);
  copy.source = copy_text(item->source, arena);
  if (item->flaw.detail)
    copy.flaw.detail = arena_str(arena, str_from(item->flaw.detail)).data;
  if (item->record)
    copy.record = copy_nodes(item->record, item, &copy, arena);
  if (item->record && item->value_is_in_source)
    copy.value = copy.record + (item->value - item->record);
  else if (item->value)
    copy.value = copy_nodes(item->value, item, &copy, arena);
  if (item->map) {
    size_t count = item->map->count;
    SourceMap map = {arena_copy(arena, item->map->parts, count * sizeof(SourcePart)), count};
    copy.map = arena_copy(arena, &map, sizeof map);
  }
  if (item->flaw.at)
    copy.flaw.at = copy.value + (item->flaw.at - item->value);
  return copy;
}
