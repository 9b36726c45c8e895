#include "log/entry.h"

static bool search(LayoutPattern *pattern, Matcher *matcher, Str text, size_t offset, Str *match) {
  return pattern_search(layout_pattern(pattern), matcher, text, offset, match) == PATTERN_MATCH;
}

/* Adds the groups of the search that has just matched `text`. */
static void add_captures(LogEntry *entry, LayoutPattern *pattern, Matcher *matcher, Str text,
                         const char *entry_start) {
  const Pattern *compiled = layout_pattern(pattern);
  const char *name;
  for (size_t i = 0; (name = pattern_group_name(compiled, i)); i++) {
    Str group = pattern_group_text(compiled, matcher, text, i);
    if (group.data && entry->capture_count < COUNT_OF(entry->captures))
      entry->captures[entry->capture_count++] =
          (Capture){name, (size_t)(group.data - entry_start), group.size};
  }
}

bool entry_match(LogEntry *entry, const LogLayout *layout, size_t *index, Str line, size_t offset,
                 Str next, Matcher *matcher) {
  bool is_found = false;
  for (size_t i = *index; i < layout->cases.count; i++) {
    const LayoutCase *candidate = &layout->cases.items[i];
    Str match;
    if ((candidate->next && !search(candidate->next, matcher, next, 0, NULL)) ||
        !search(candidate->line, matcher, line, offset, &match) ||
        (is_found && match.data >= line.data + entry->match_start))
      continue;
    is_found = true;
    *index = i;
    entry->match_start = (size_t)(match.data - line.data);
    entry->capture_count = 0;
    add_captures(entry, candidate->line, matcher, line, line.data);
    if (candidate->next && search(candidate->next, matcher, next, 0, &match))
      add_captures(entry, candidate->next, matcher, next, line.data);
    entry->match_end = (size_t)(match.data - line.data) + match.size;
    if (entry->match_start == offset)
      break;
  }
  return is_found;
}

static const JsonNode *follow_path(const JsonNode *node, Str path) {
  for (path = str_after(path, 1); node && path.size;) {
    const char *dot = str_find(path, STR("."));
    Str name = dot ? str_between(path.data, dot) : path;
    node = json_named(node, name);
    path = str_after(path, name.size + (dot != NULL));
  }
  return node;
}

EntryField entry_field(const LogEntry *entry, Str name) {
  if (str_starts_with(name, STR("."))) {
    const JsonNode *node = follow_path(entry->value, name);
    return node ? (EntryField){json_text(node), node} : (EntryField){0};
  }
  for (const Capture *each = entry->captures; each < entry->captures + entry->capture_count; each++)
    if (str_is(name, each->name))
      return (EntryField){{entry->text.data + each->offset, each->size}, NULL};
  return str_is(name, "rest")
             ? (EntryField){str_trim(str_after(entry->text, entry->match_end)), NULL}
             : (EntryField){0};
}

Str field_decoded(EntryField field, Arena *arena) {
  return json_is(field.node, NODE_STRING) ? json_decoded(field.node, arena) : field.text;
}

bool entry_passes(const LogEntry *entry, const FieldTest *test, Matcher *matcher) {
  EntryField field = entry_field(entry, test->field);
  if (!field.text.data || !test->pattern)
    return field.text.data;
  Arena arena = {0};
  bool passes = search(test->pattern, matcher, field_decoded(field, &arena), 0, NULL);
  arena_free(&arena);
  return passes;
}

bool entry_passes_all(const LogEntry *entry, const FieldTests *tests, Matcher *matcher) {
  VEC_EACH (test, tests)
    if (!entry_passes(entry, test, matcher))
      return false;
  return true;
}

Side entry_side(const LogEntry *entry, const LogLayout *layout, Matcher *matcher) {
  return entry_passes(entry, &layout->client, matcher)    ? SIDE_CLIENT
         : entry_passes(entry, &layout->backend, matcher) ? SIDE_BACKEND
                                                          : SIDE_NONE;
}

Location entry_location(const LogEntry *entry, const char *at) {
  return location_after(entry->start, str_between(entry->text.data, at));
}
