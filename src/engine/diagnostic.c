#include "engine/diagnostic.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "base/width.h"

Style severity_style(Severity severity) {
  static const Style styles[] = {STYLE_CYAN, STYLE_YELLOW, STYLE_RED};
  return styles[severity];
}

void diagnostic_add_location(Page *page, const char *path, Location location) {
  Buf text = {0};
  buf_printf(&text, "%s:", path);
  if (location.line)
    buf_printf(&text, "%" PRIu64 ":%" PRIu32 ":", location.line, location.column);
  /* Unlike an escape, this guard leaves a path that an editor can open. */
  const char *guard = text_is_line_command(buf_str(&text)) ? "./" : "";
  page_printf(page, STYLE_BOLD, "%s%s", guard, buf_cstr(&text));
  buf_free(&text);
  page_add(page, STYLE_PLAIN, STR(" "));
}

void diagnostic_add_headline(Page *page, const Finding *finding) {
  page_printf(page, severity_style(finding->severity), "%s: ", severity_name(finding->severity));
  page_add(page, STYLE_BOLD, finding->message);
  page_printf(page, STYLE_DIM, " [%s]", finding->rule->id);
}

/* "connection git, frame 9, backend, event message.reconcile" between two texts, unless none of it
 * is known. */
static void add_context(Page *page, const Finding *finding, const char *before, const char *after) {
  const Location *location = &finding->location;
  Side sender = location->side != SIDE_NONE || location->frame ? location->side : finding->side;
  bool has_sender = location->frame || sender != SIDE_NONE;
  if (!has_sender && finding->conn.size == 0)
    return;
  buf_add(&page->text, str_from(before));
  if (finding->conn.size) {
    page_add(page, STYLE_PLAIN, STR("connection "));
    page_add(page, STYLE_PLAIN, finding->conn);
    page_add(page, STYLE_PLAIN, has_sender ? STR(", ") : STR(""));
  }
  if (location->frame)
    page_printf(page, STYLE_PLAIN, "frame %" PRIu64, location->frame);
  if (sender != SIDE_NONE)
    page_printf(page, STYLE_PLAIN, "%s%s", location->frame ? ", " : "", side_name(sender));
  if (finding->label.size) {
    page_add(page, STYLE_PLAIN, STR(", "));
    page_add(page, STYLE_PLAIN, finding->label);
  }
  if (finding->side != SIDE_NONE && finding->side != sender)
    page_printf(page, STYLE_PLAIN, "; the %s is at fault", side_name(finding->side));
  buf_add(&page->text, str_from(after));
}

void diagnostic_add_sentence(Page *page, const Finding *finding) {
  page_add(page, STYLE_PLAIN, finding->message);
  add_context(page, finding, " (", ")");
}

void diagnostic_add_related(Page *page, const Related *related) {
  page_add(page, STYLE_PLAIN, related->message);
  if (related->path)
    page_printf(page, STYLE_PLAIN, " in %s", related->path);
  if (related->location.line)
    page_printf(page, STYLE_PLAIN, " at line %" PRIu64, related->location.line);
  if (related->location.frame)
    page_printf(page, STYLE_PLAIN, " (frame %" PRIu64 ")", related->location.frame);
}

static void add_underline(Page *page, Style style, size_t indent, size_t width) {
  Buf marks = {0};
  buf_add_char(&marks, '^');
  while (marks.size < width)
    buf_add_char(&marks, '~');
  buf_printf(&page->text, "%*s", (int)indent, "");
  page_add(page, style, buf_str(&marks));
  buf_free(&marks);
}

static void add_excerpt(Page *page, const Finding *finding) {
  const Excerpt *excerpt = &finding->excerpt;
  Str before = {excerpt->text.data, excerpt->start};
  Str value = {before.data + before.size, excerpt->size};
  Str after = str_after(excerpt->text, before.size + value.size);
  while (before.size && char_is_space(before.data[0]))
    before = str_after(before, 1);
  while (after.size && char_is_space(after.data[after.size - 1]))
    after.size--;

  Style style = severity_style(finding->severity);
  char number[24];
  int digits = snprintf(number, sizeof number, "%" PRIu64, finding->location.line);
  page_printf(page, STYLE_BLUE, "  %s | ", number);
  page_add(page, STYLE_PLAIN, before);
  page_add(page, style, value);
  page_add(page, STYLE_PLAIN, after);
  page_end_line(page);
  page_printf(page, STYLE_BLUE, "  %*s | ", digits, "");
  add_underline(page, style, text_width(before), text_width(value));
  page_end_line(page);
}

void diagnostic_add(Page *page, const char *path, const Finding *finding) {
  diagnostic_add_location(page, path, finding->location);
  diagnostic_add_headline(page, finding);
  page_end_line(page);
  add_context(page, finding, "  ", "\n");
  if (finding->excerpt.text.size)
    add_excerpt(page, finding);
  for (size_t i = 0; i < finding->related_count; i++) {
    page_add(page, severity_style(SEVERITY_NOTE), STR("  note: "));
    diagnostic_add_related(page, &finding->related[i]);
    page_end_line(page);
  }
}
