/* Any file is read to its end or refused with a cause, and each item is where it claims to be. */
#include "read/reader.h"

#include "base/utf8.h"
#include "fuzz.h"

/* The file's text is the file itself, and every character of it has a column. */
static bool is_plain(Str input) {
  return utf8_valid_size(input) == input.size && !memchr(input.data, '\0', input.size) &&
         !str_find(input, STR(UTF8_BOM));
}

/* Moves `rest`, which starts at `*position`, on to where the item starts. */
static void check_place(const Item *item, Str *rest, Location *position) {
  while (position->line != item->start.line || position->column != item->start.column ||
         utf8_is_continuation(rest->data[0])) {
    *position = location_after(*position, (Str){rest->data, 1});
    *rest = str_after(*rest, 1);
    REQUIRE(rest->size > 0);
  }
  REQUIRE(str_starts_with(*rest, item->source));
}

/* A log's frames may come in another order than its lines, so each part is looked for afresh. */
static void check_parts(const Item *item, Str input) {
  const SourceMap *map = item->map;
  for (size_t i = 0; i < map->count; i++) {
    const SourcePart *part = &map->parts[i];
    size_t end = i + 1 < map->count ? part[1].offset : item->source.size;
    if (!part->is_copied || end <= part->offset || i > 8)
      continue;
    Item stretch = {.source = {item->source.data + part->offset, end - part->offset},
                    .start = part->start};
    Str rest = input;
    check_place(&stretch, &rest, &(Location){1, 1});
  }
}

static void check_copy(const Item *item) {
  Arena arena = {0};
  Item copy = item_copy(item, &arena);
  REQUIRE(str_equal(copy.source, item->source) && str_equal(copy.text, item->text));
  REQUIRE(!item->value || str_equal(json_text(copy.value), json_text(item->value)));
  REQUIRE(!item->flaw.at || str_equal(json_text(copy.flaw.at), json_text(item->flaw.at)));
  arena_free(&arena);
}

/* The built-in layouts, which seed this, open with a comment. */
static void check_as_layout(Str input) {
  LogLayout layout = {0};
  Failure failure = {0};
  REQUIRE(layout_parse(&layout, "input", input, true, &failure) == (failure.message == NULL));
  failure_clear(&failure);
  layout_free(&layout);
}

static void fuzz(Str input) {
  if (str_starts_with(input, STR("#")))
    check_as_layout(input);
  Reader *reader = reader_open_memory("input", input, NULL);
  bool has_places = is_plain(input);
  Location position = {.line = 1, .column = 1};
  Failure failure = {0};
  uint64_t frames = 0;
  ReadStatus status;
  for (Item item; (status = reader_next(reader, &item, &failure)) == READ_OK;) {
    REQUIRE(item.frame == (item.kind == ITEM_FRAME ? ++frames : 0));
    check_copy(&item);
    if (has_places && item.map)
      check_parts(&item, input);
    else if (has_places && item.kind == ITEM_FRAME && item.value_is_in_source)
      check_place(&item, &input, &position);
  }
  REQUIRE((status == READ_END) == (failure.message == NULL));
  failure_clear(&failure);
  reader_close(reader);
}
