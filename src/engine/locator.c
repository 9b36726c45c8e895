#include "engine/locator.h"

#include "base/utf8.h"

static uint32_t column_of(const Item *item, const char *at) {
  const char *start = at;
  while (start > item->source.data && start[-1] != '\n')
    start--;
  return (start > item->source.data ? 1 : item->start.column) +
         (uint32_t)utf8_count(str_between(start, at));
}

Location locator_find(Locator *locator, const char *at) {
  bool is_ahead = at >= locator->at;
  Str between = is_ahead ? str_between(locator->at, at) : str_between(at, locator->at);
  Location *position = &locator->position;
  uint64_t lines = str_count_newlines(between);
  if (lines) {
    position->line = is_ahead ? position->line + lines : position->line - lines;
    position->column = column_of(locator->item, at);
  } else {
    uint32_t columns = (uint32_t)utf8_count(between);
    position->column = is_ahead ? position->column + columns : position->column - columns;
  }
  locator->at = at;
  return *position;
}
