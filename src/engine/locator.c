#include "engine/locator.h"

#include "base/utf8.h"

/* The part of a log's frame that holds `at`. */
static const SourcePart *part_at(const Item *item, const char *at) {
  const SourcePart *parts = item->map->parts;
  size_t low = 0;
  for (size_t high = item->map->count; high - low > 1;) {
    size_t middle = low + (high - low) / 2;
    *(item->source.data + parts[middle].offset <= at ? &low : &high) = middle;
  }
  return &parts[low];
}

/* `first` is where the stretch of the file's text that holds `at` starts. */
static uint32_t column_of(const char *first, uint32_t first_column, const char *at) {
  const char *start = at;
  while (start > first && start[-1] != '\n')
    start--;
  return (start > first ? 1 : first_column) + (uint32_t)utf8_count(str_between(start, at));
}

Location locator_find(Locator *locator, const char *at) {
  const Item *item = locator->item;
  const char *first = item->source.data;
  uint32_t first_column = item->start.column;
  if (item->map) {
    const SourcePart *part = part_at(item, at);
    if (!part->is_copied)
      return part->start;
    first += part->offset;
    first_column = part->start.column;
    if (part != locator->part)
      *locator = (Locator){item, first, part->start, part};
  }

  bool is_ahead = at >= locator->at;
  Str between = is_ahead ? str_between(locator->at, at) : str_between(at, locator->at);
  Location *position = &locator->position;
  uint64_t lines = str_count_newlines(between);
  if (lines) {
    position->line = is_ahead ? position->line + lines : position->line - lines;
    position->column = column_of(first, first_column, at);
  } else {
    uint32_t columns = (uint32_t)utf8_count(between);
    position->column = is_ahead ? position->column + columns : position->column - columns;
  }
  locator->at = at;
  return *position;
}
