#include "log/layouts.h"

#include <pthread.h>

#include "base/embedded.h"
#include "base/io.h"
#include "log/entry.h"

struct LogLayouts {
  VEC(LogLayout) list;
  Arena texts;
};

static LogLayouts built_in;

static bool add_layout(LogLayouts *layouts, const char *name, Str text, Failure *failure) {
  VEC_PUSH(&layouts->list, (LogLayout){0});
  return layout_parse(&layouts->list.items[layouts->list.count - 1], name, text,
                      layouts != &built_in, failure);
}

static void parse_built_in(void) {
  for (const EmbeddedFile *file = embedded_files; file->path; file++)
    if (str_starts_with(str_from(file->path), STR("layouts/")))
      add_layout(&built_in, file->path, file->text, &(Failure){0});
}

/* The user's layouts and then the built-in ones, by number. NULL past the last. */
static const LogLayout *layout_at(const LogLayouts *own, size_t index) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, parse_built_in);
  size_t own_count = own ? own->list.count : 0;
  if (index < own_count)
    return &own->list.items[index];
  return index - own_count < built_in.list.count ? &built_in.list.items[index - own_count] : NULL;
}

LogLayouts *layouts_load(const char *const *paths, size_t count, Failure *failure) {
  LogLayouts *layouts = MEM_NEW(LogLayouts);
  for (size_t i = 0; i < count && layouts; i++) {
    Buf text = {0};
    if (!io_read_file(paths[i], &text, failure) ||
        !add_layout(layouts, paths[i], arena_str(&layouts->texts, buf_str(&text)), failure)) {
      layouts_free(layouts);
      layouts = NULL;
    }
    buf_free(&text);
  }
  return layouts;
}

void layouts_free(LogLayouts *layouts) {
  if (!layouts)
    return;
  VEC_EACH (layout, &layouts->list)
    layout_free(layout);
  VEC_FREE(&layouts->list);
  arena_free(&layouts->texts);
  free(layouts);
}

static bool has_match(LayoutPattern *pattern, Str text, Matcher *matcher) {
  return pattern_search(layout_pattern(pattern), matcher, text, 0, NULL) == PATTERN_MATCH;
}

/* A layout that does not say how to detect it is known by its messages. */
static bool fits_line(const LogLayout *layout, Str line, Matcher *matcher) {
  VEC_EACH (pattern, &layout->detect_lines)
    if (has_match(*pattern, line, matcher))
      return true;
  if (layout->detect_lines.count == 0)
    VEC_EACH (kind, &layout->cases)
      if (kind->has_message && has_match(kind->line, line, matcher))
        return true;
  return false;
}

/* Every JSON input is asked, and most can be told apart without the cost of a matcher. */
static bool lacks_a_member(const LogLayout *layout, const LogEntry *entry) {
  VEC_EACH (test, &layout->detect_entry)
    if (!entry_field(entry, test->field).node)
      return true;
  return false;
}

static bool fits_value(const LogLayout *layout, const LogEntry *entry, Matcher *matcher) {
  if (layout->detect_entry.count)
    return entry_passes_all(entry, &layout->detect_entry, matcher);
  VEC_EACH (kind, &layout->cases)
    if (kind->has_message && entry_passes_all(entry, &kind->tests, matcher))
      return entry_side(entry, layout, matcher) != SIDE_NONE;
  return false;
}

const LogLayout *layouts_detect_line(const LogLayouts *own, Str line, Matcher *matcher) {
  const LogLayout *layout;
  for (size_t i = 0; (layout = layout_at(own, i)); i++)
    if (!layout->is_json && !layout->is_guess && fits_line(layout, line, matcher))
      break;
  return layout;
}

const LogLayout *layouts_detect_value(const LogLayouts *own, const JsonNode *value) {
  LogEntry entry = {.text = json_text(value), .value = value};
  Matcher *matcher = NULL;
  const LogLayout *layout;
  for (size_t i = 0; (layout = layout_at(own, i)); i++) {
    if (!layout->is_json || lacks_a_member(layout, &entry))
      continue;
    matcher = matcher ? matcher : matcher_new();
    if (fits_value(layout, &entry, matcher))
      break;
  }
  matcher_free(matcher);
  return layout;
}

const LogLayout *layouts_guess(Str text) {
  Matcher *matcher = matcher_new();
  const LogLayout *layout;
  for (size_t i = 0; (layout = layout_at(NULL, i)); i++)
    if (layout->is_guess && fits_line(layout, text, matcher))
      break;
  matcher_free(matcher);
  return layout;
}

void layout_describe(Buf *out, const LogLayout *layout, const char *remark) {
  buf_printf(out, "this %s %.*s%s%s%.*s", layout->is_guess ? "looks like" : "is",
             STR_ARG(layout->title), remark, layout->advice.size ? ". " : "",
             STR_ARG(layout->advice));
}
