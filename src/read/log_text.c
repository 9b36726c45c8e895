#include "read/log_text.h"

#include "base/limits.h"
#include "read/opening.h"

/* In a file that opens as JSON does, only this much is searched for a log's lines. It is a log only
 * when it was cut in the middle of an entry. */
enum { JSON_SEARCH_BYTES = 64 * 1024 };

/* Whether a line could be part of a JSON file, plain or pretty-printed. "[INFO]" could not. */
static bool is_json_line(Str line) {
  return line.size == 0 || strchr("{}]\"", line.data[0]) ||
         (line.data[0] == '[' && (line.size == 1 || strchr("{[]\"", line.data[1])));
}

/* Takes the first line off `text`, and gives as much of it as patterns see. */
static Str take_line(Str *text) {
  const char *newline = memchr(text->data, '\n', text->size);
  Str line = newline ? str_between(text->data, newline + 1) : *text;
  *text = str_after(*text, line.size);
  line = str_trim(line);
  return (Str){line.data, MIN_OF(line.size, LIMIT_LOG_LINE_BYTES)};
}

/* A log that was emptied under its writer, as by logrotate's copytruncate, starts with NUL bytes.
 * The last one stays in the window, so that what is no log is still refused for it. */
static bool pass_hole(Window *window) {
  if (window_peek(window, 0) != '\0')
    return false;
  while (window_peek(window, 1) == '\0')
    window_pass(window, 1);
  return true;
}

const LogLayout *log_text_detect(Window *window, const LogLayouts *own) {
  window_pass_space(window);
  bool has_hole = pass_hole(window);
  bool may_wait = !opening_looks_like_json(window, 0);
  size_t most = may_wait ? LIMIT_LOG_SEARCH_BYTES : JSON_SEARCH_BYTES;
  const LogLayout *layout = NULL;
  Matcher *matcher = NULL;
  for (size_t offset = has_hole; !layout && offset < most;) {
    if (may_wait)
      window_line(window, offset, most - offset);
    Str rest = window_rest(window, offset);
    if (rest.size == 0 || rest.data[0] == '\0')
      break;
    Str after = rest;
    Str line = take_line(&after);
    offset += rest.size - after.size;
    if (!is_json_line(line)) {
      matcher = matcher ? matcher : matcher_new();
      layout = layouts_detect_line(own, line, matcher);
    } else if (line.size && window->decoder.source.options.follow) {
      may_wait = false; /* a title above a growing trace must not hold its frames back */
    }
  }
  matcher_free(matcher);
  window_pass(window, layout && has_hole);
  return layout;
}

const LogLayout *log_text_guess(Window *window, bool *is_sure) {
  Str text = window_rest(window, 0);
  const LogLayout *layout = layouts_guess(text);
  size_t json_lines = 0;
  size_t other_lines = 0;
  while (layout && text.size && other_lines < 2) {
    Str line = take_line(&text);
    if (str_find(line, STR("{")))
      *(is_json_line(line) ? &json_lines : &other_lines) += 1;
  }
  *is_sure = other_lines > 1 || json_lines == 0;
  return layout;
}

/* Passes all up to the line's end, which may be far. */
static void pass_line(LogText *text, Window *window) {
  for (size_t size; (size = window_line(window, 0, LIMIT_LOG_LINE_BYTES).size);)
    window_pass(window, size);
  text->is_mid_line = false;
}

/* Patterns see a line from its first character that is no space. */
static size_t skip_blanks(Window *window, size_t offset) {
  for (int c; (c = window_peek(window, offset)) == ' ' || c == '\t';)
    offset++;
  return offset;
}

/* The window's first line and, if the layout looks at it and it is within reach, the second. */
static Str first_lines(Window *window, const LogLayout *layout, Str *next) {
  size_t size = window_line(window, 0, LIMIT_LOG_LINE_BYTES).size;
  size_t offset = size;
  *next = (Str){0};
  if (layout->has_next && size < LIMIT_LOG_LINE_BYTES) {
    while (window_peek(window, offset) == '\r')
      offset++;
    offset = skip_blanks(window, offset + (window_peek(window, offset) == '\n'));
    *next = window_line(window, offset, LIMIT_LOG_LINE_BYTES);
  }
  return (Str){window_rest(window, 0).data, size};
}

static bool ends_in_field(Window *window, const LogEntry *entry) {
  for (const Capture *each = entry->captures; each < entry->captures + entry->capture_count; each++)
    if (window_peek(window, each->offset + each->size) == WINDOW_END)
      return true;
  return false;
}

/* Sets the entry's text and value. With no whole value, the text goes to the end of the line. */
static ScanStatus read_entry(LogEntry *entry, const LayoutCase *kind, Container *container) {
  Window *window = &container->window;
  entry->is_cut = ends_in_field(window, entry);
  size_t start = skip_blanks(window, entry->match_end);
  ScanStatus status = SCAN_INVALID;
  if (kind->reads_json && window_line(window, start, 1).size)
    status = window_scan(window, start, SIZE_MAX, &container->doc);
  size_t end = start + (status <= SCAN_BAD_UTF8 ? container->doc.nodes->size : 0);
  /* When the middle of a message is cut out, its brackets may balance too early. Whatever follows
   * the value is at hand unless the text ends there: looking further could move the nodes' text. */
  Str after = window_rest(window, end);
  if (status <= SCAN_BAD_UTF8 && after.size && after.data[0] && strchr(",:}]\"", after.data[0]))
    status = SCAN_INVALID;
  entry->value = status <= SCAN_BAD_UTF8 ? container->doc.nodes : NULL;
  if (!entry->value)
    end = start + window_line(window, start, MIB).size;
  entry->text = (Str){window_rest(window, 0).data, end};
  return status;
}

static bool takes_rest_of_line(const LayoutCase *kind) {
  return kind->reads_json || kind->reads_rest;
}

static void pass_entry(LogText *text, Window *window, const LayoutCase *kind,
                       const LogEntry *entry) {
  size_t size = entry->value || takes_rest_of_line(kind) ? entry->text.size : entry->match_end;
  if (kind->reads_json && !entry->value && !text->is_mid_line)
    text->broken_column = entry->start.column;
  if (size <= text->is_mid_line || (!entry->value && takes_rest_of_line(kind))) {
    window_pass(window, size);
    pass_line(text, window);
    return;
  }
  /* A paste may have lost its newlines, so the line is searched on. Its last byte so far stays in
   * the window, so that ^ cannot match. */
  window_pass(window, size - 1);
  text->is_mid_line = true;
  text->follows_value = entry->value;
}

static void add_other_line(LogText *text, Window *window, Log *log) {
  if (!text->is_mid_line || text->follows_value) {
    Location start = window_location(window, 0);
    log_add_other_line(log, str_after(window_line(window, 0, MIB), text->is_mid_line), start,
                       !text->is_mid_line);
  }
  pass_line(text, window);
}

static ReadStatus read_line(LogText *text, Container *container, Log *log, Failure *failure) {
  Window *window = &container->window;
  const LogLayout *layout = log->layout;
  LogEntry entry;
  entry.start = window_location(window, 0);
  for (size_t index = 0;; index++) {
    Str next;
    Str line = first_lines(window, layout, &next);
    if (!entry_match(&entry, layout, &index, line, text->is_mid_line, next, log->matcher))
      break;
    const LayoutCase *kind = &layout->cases.items[index];
    if (read_entry(&entry, kind, container) == SCAN_OVER_LIMIT)
      return container_refuse(container, entry.start, failure, "%s", container->doc.problem);
    if (!entry_passes_all(&entry, &kind->tests, log->matcher))
      continue;
    Str refusal = log_add_entry(log, kind, &entry);
    if (refusal.size) {
      container_refuse(container, entry.start, failure, "%.*s", STR_ARG(refusal));
      return READ_NOT_JSON;
    }
    pass_entry(text, window, kind, &entry);
    return READ_OK;
  }
  add_other_line(text, window, log);
  return READ_OK;
}

ReadStatus log_text_step(LogText *text, Container *container, Log *log, Failure *failure) {
  Window *window = &container->window;
  if (text->is_mid_line && window_line(window, 1, 1).size == 0) {
    window_pass(window, 1);
    text->is_mid_line = false;
  }
  if (text->is_mid_line)
    return read_line(text, container, log, failure);
  int first = window_pass_space(window);
  if (first == WINDOW_END || window->is_over_limit)
    return container_finish(container, failure);
  if (text->broken_column && window_location(window, 0).column > text->broken_column &&
      is_json_line(window_line(window, 0, 2))) {
    pass_line(text, window);
    return READ_OK;
  }
  text->broken_column = 0;
  return read_line(text, container, log, failure);
}
