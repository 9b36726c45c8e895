#include "read/opening.h"

#include "base/limits.h"
#include "wire/record.h"

enum { MOST_TITLE_LINES = 32, MOST_TITLE_BYTES = 4096 };

/* An array larger than this is taken for a list, without a look at what follows it. */
#define SMALL_VALUE MIB

bool opening_has_fence(Window *window, size_t offset) {
  return window_has(window, offset, STR("```")) || window_has(window, offset, STR("~~~"));
}

bool opening_has_conflict_marker(Window *window, size_t offset) {
  return window_has(window, offset, STR("<<<<<<< ")) || window_has(window, offset, STR(">>>>>>> "));
}

bool opening_looks_like_json(Window *window, size_t offset) {
  int first = window_peek(window, offset);
  if (first != '{' && first != '[')
    return false;
  int next = window_peek(window, window_token(window, offset + 1));
  return next == '"' || next == WINDOW_END ||
         (first == '{' ? next == '}' : next == '{' || next == ']');
}

/* "[INFO] started" and "2026" are titles; a number is JSON only when nothing follows it. */
static bool starts_json(Window *window, size_t offset, JsonDoc *scratch) {
  int first = window_peek(window, offset);
  if (first == '{' || opening_looks_like_json(window, offset))
    return true;
  Str line = window_line(window, offset, MOST_TITLE_BYTES);
  ScanStatus status = json_scan(scratch, line);
  if (first == '[')
    return status != SCAN_INVALID;
  if (line.size == MOST_TITLE_BYTES)
    return first == '"';
  return offset == 0 && status == SCAN_OK &&
         window_peek(window, window_token(window, line.size)) == WINDOW_END;
}

static const char *why_not_skipped(Str line, size_t lines_before) {
  if (str_starts_with(line, STR("Content-Length: ")))
    return "this is a raw stream with headers: record it with magitap instead";
  if (line.size == 0 || line.size == MOST_TITLE_BYTES || lines_before == MOST_TITLE_LINES ||
      memchr(line.data, '\0', line.size))
    return "this is not JSON, nor a log in a known layout; doc/inputs.md lists what can be read";
  /* A line above the JSON is skipped as a title, but this may be a record that lost its start. */
  if (str_find(line, STR("\":")))
    return "this is not JSON, but looks like a record that lost its start: mend or delete the line";
  return NULL;
}

Preamble opening_preamble(Window *window, JsonDoc *scratch) {
  Preamble preamble = {0};
  for (size_t lines = 0; !starts_json(window, preamble.size, scratch); lines++) {
    size_t start = preamble.size;
    bool is_marker = opening_has_conflict_marker(window, start);
    bool is_fence = opening_has_fence(window, start);
    /* A paste may start on the line of its fence. */
    bool has_json = is_fence && opening_looks_like_json(window, start + strlen("```"));
    Str line = window_line(window, start, has_json ? strlen("```") : MOST_TITLE_BYTES);
    preamble.problem = is_marker ? "a merge conflict marker" : why_not_skipped(line, lines);
    if (preamble.problem) {
      preamble.problem_at = is_marker || str_find(line, STR("\":")) ? start : 0;
      break;
    }
    preamble.is_fenced |= is_fence;
    if (!is_fence) {
      preamble.title_start = preamble.title_end ? preamble.title_start : start;
      preamble.title_end = start + str_trim(line).size;
    }
    preamble.size = window_token(window, start + line.size);
  }
  return preamble;
}

/* Moves `offset` past the value there and the white space after it. */
static bool step_over_value(Window *window, size_t *offset, size_t most, JsonDoc *scratch) {
  if (window_scan(window, *offset, most, scratch) > SCAN_BAD_UTF8)
    return false;
  *offset = window_token(window, *offset + scratch->nodes->size);
  return true;
}

static bool step_over(Window *window, size_t *offset, char c) {
  if (window_peek(window, *offset) != c)
    return false;
  *offset = window_token(window, *offset + 1);
  return true;
}

static bool is_last(Window *window, size_t offset) {
  return window_peek(window, offset) == WINDOW_END || opening_has_fence(window, offset);
}

static bool is_list_of_records(Window *window, size_t offset, JsonDoc *scratch) {
  return window_scan(window, window_token(window, offset + 1), SIZE_MAX, scratch) <=
             SCAN_BAD_UTF8 &&
         record_is_likely(scratch->nodes);
}

/* Goes member by member, so that a fixture is recognised without holding all its frames. */
static FileShape object_shape(Window *window, JsonDoc *scratch) {
  bool has_version = false;
  bool has_frames = false;
  size_t offset = window_token(window, 1);
  while (window_peek(window, offset) == '"') {
    bool is_frames = window_has(window, offset, STR("\"frames\""));
    has_version |= window_has(window, offset, STR("\"fixture_version\""));
    if (!step_over_value(window, &offset, SIZE_MAX, scratch) || !step_over(window, &offset, ':'))
      break;
    is_frames &= window_peek(window, offset) == '[';
    has_frames |= is_frames;
    if ((has_frames && has_version) || (is_frames && is_list_of_records(window, offset, scratch)))
      return FILE_FIXTURE;
    if (!step_over_value(window, &offset, SIZE_MAX, scratch) || !step_over(window, &offset, ','))
      break;
  }
  /* A file that is still growing may get a second value yet. */
  bool is_single = !window->decoder.source.options.follow && step_over(window, &offset, '}') &&
                   is_last(window, offset);
  return is_single ? FILE_SINGLE : FILE_SEQUENCE;
}

/* An array with another value after it is a frame itself, such as a batch of requests. */
static FileShape array_shape(Window *window, JsonDoc *scratch) {
  size_t offset = 0;
  if (!step_over_value(window, &offset, SMALL_VALUE, scratch))
    return FILE_ARRAY;
  int next = window_peek(window, offset);
  return next == '{' || next == '[' ? FILE_SEQUENCE : FILE_ARRAY;
}

FileShape opening_shape(Window *window, JsonDoc *scratch) {
  int first = window_peek(window, 0);
  if (first == '[')
    return array_shape(window, scratch);
  return first == '{' ? object_shape(window, scratch) : FILE_SINGLE;
}
