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

Side side_peer(Side side) {
  return side == SIDE_CLIENT ? SIDE_BACKEND : side == SIDE_BACKEND ? SIDE_CLIENT : SIDE_NONE;
}

const char *framing_name(Framing framing) {
  return framing_names[framing];
}

bool framing_from_name(Str name, Framing *framing) {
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

Item item_copy(const Item *item, Arena *arena) {
  Item copy = *item;
  copy.conn = copy_text(item->conn, arena);
  copy.text = copy_text(item->text, arena);
  copy.header = copy_text(item->header, arena);
  if (item->flaw.detail)
    copy.flaw.detail = arena_str(arena, str_from(item->flaw.detail)).data;

  /* The record, or else a bare frame, is exactly the source. */
  const JsonNode *outer = item->record ? item->record : item->value;
  if (outer) {
    const JsonNode *new_outer = json_clone(outer, arena_alloc(arena, json_clone_size(outer)));
    copy.source = json_text(new_outer);
    copy.record = item->record ? new_outer : NULL;
    if (item->value && item->value_is_in_source)
      copy.value = new_outer + (item->value - outer);
    else if (item->value)
      copy.value = json_clone(item->value, arena_alloc(arena, json_clone_size(item->value)));
  } else {
    copy.source = copy_text(item->source, arena);
  }
  if (item->flaw.at)
    copy.flaw.at = copy.value + (item->flaw.at - item->value);
  return copy;
}
