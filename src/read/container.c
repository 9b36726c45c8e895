#include "read/container.h"

#include <inttypes.h>

#include "base/limits.h"
#include "base/mem.h"
#include "base/utf8.h"
#include "read/opening.h"
#include "wire/record.h"

enum { MOST_LINE_BYTES = 4096 };

static ReadStatus fail_at(Container *container, Location position, const char *cause,
                          Failure *failure) {
  fail(failure, "%s:%" PRIu64 ":%" PRIu32 ": %s", container->window.decoder.source.name,
       position.line, position.column, cause);
  container->stage = STAGE_DONE;
  return READ_FAILED;
}

ReadStatus container_refuse(Container *container, Location position, Failure *failure,
                            const char *format, ...) {
  Decoder *decoder = &container->window.decoder;
  if (decoder_finds_damage(decoder))
    return fail_at(container, position, buf_cstr(&decoder->problem), failure);
  Buf cause = {0};
  va_list args;
  va_start(args, format);
  buf_vprintf(&cause, format, args);
  va_end(args);
  fail_at(container, position, buf_cstr(&cause), failure);
  buf_free(&cause);
  return READ_FAILED;
}

/* Why the text has run out, if not because the file ends there. */
static const char *obstacle(Window *window) {
  if (window->is_over_limit)
    return OVER_FRAME_LIMIT;
  return window->decoder.state == TEXT_FAILED ? buf_cstr(&window->decoder.problem) : NULL;
}

static const char *known_mistake(Window *window, size_t offset) {
  static const struct {
    const char *text, *cause;
  } mistakes[] = {
      {"=======", "a merge conflict marker"},
      {"//", "JSON has no comments"},
      {"/*", "JSON has no comments"},
      {"\xE2\x80\x9C", "a curly quote, where JSON takes a straight one"},
      {"\xC2\xA0", "a no-break space, where JSON takes a plain one"},
      {"\x1B[", "a terminal's colour code: save the file without colour"},
  };
  if (opening_has_conflict_marker(window, offset))
    return "a merge conflict marker";
  for (size_t i = 0; i < COUNT_OF(mistakes); i++)
    if (window_has(window, offset, str_from(mistakes[i].text)))
      return mistakes[i].cause;
  return window_peek(window, offset) == '\0' ? "a NUL byte: the file is damaged" : NULL;
}

static ReadStatus refuse_syntax(Container *container, size_t offset, const char *cause,
                                Failure *failure) {
  Window *window = &container->window;
  Location position = window_location(window, offset);
  if (window_peek(window, offset) == WINDOW_END && obstacle(window))
    return fail_at(container, window_location(window, 0), obstacle(window), failure);
  bool is_marker = opening_has_conflict_marker(window, offset);
  const char *mistake = known_mistake(window, offset);
  if (!mistake && window_peek(window, offset) == WINDOW_END && container->stage != STAGE_TITLE)
    mistake = "the JSON ends too early: the file is cut short";
  uint64_t first_line = window_location(window, 0).line;
  if (!mistake && container->stage == STAGE_VALUES && first_line < position.line)
    container_refuse(container, position, failure, "%s, in the value that starts on line %" PRIu64,
                     cause, first_line);
  else
    container_refuse(container, position, failure, "%s", mistake ? mistake : cause);
  return container->is_prose && !is_marker && !obstacle(window) ? READ_NOT_JSON : READ_FAILED;
}

static ReadStatus refuse_scan(Container *container, ScanStatus status, Failure *failure) {
  const JsonDoc *doc = &container->doc;
  if (status == SCAN_OVER_LIMIT || (container->count == 0 && container->opens_plainly))
    container->is_prose = false;
  size_t offset = (size_t)(doc->problem_at - window_rest(&container->window, 0).data);
  bool is_between = offset == 0 && container->count > 0 && container->shape == FILE_SEQUENCE;
  return refuse_syntax(container, offset, is_between ? "this line is not JSON" : doc->problem,
                       failure);
}

ReadStatus container_finish(Container *container, Failure *failure) {
  Window *window = &container->window;
  if (obstacle(window))
    return fail_at(container, window_location(window, 0), obstacle(window), failure);
  container->is_cut |= window->decoder.state == TEXT_CUT;
  container->stage = STAGE_DONE;
  return READ_END;
}

/* Whether the unfinished value at the end is a last record that was never written in full. */
static bool is_torn(const Container *container) {
  if (container->shape != FILE_SEQUENCE || container->count == 0)
    return false;
  Str rest = window_rest(&container->window, 0);
  return container->has_multiline_value || !memchr(rest.data, '\n', rest.size);
}

/* Passes the start of the line, if a whole value takes up the rest of it. */
static bool pass_torn_start(Container *container) {
  Str line = window_line(&container->window, 0, LIMIT_FRAME_BYTES);
  JsonDoc doc = {0};
  const char *next = line.data;
  do
    next = str_find(str_after(line, (size_t)(next - line.data) + 1), container->line_opening);
  while (next && json_scan(&doc, str_between(next, line.data + line.size)) > SCAN_BAD_UTF8);
  json_doc_free(&doc);
  if (next)
    window_pass(&container->window, (size_t)(next - line.data));
  return next;
}

static ReadStatus take_value(Container *container, ContainerValue *value, Failure *failure) {
  Window *window = &container->window;
  JsonDoc *doc = &container->doc;
  ScanStatus status = window_scan(window, 0, SIZE_MAX, doc);
  container->follows_torn_line = false;
  if (status > SCAN_BAD_UTF8 && container->line_opening.size) {
    container->follows_torn_line = pass_torn_start(container);
    status = window_scan(window, 0, SIZE_MAX, doc);
  }
  if (status == SCAN_INCOMPLETE && is_torn(container)) {
    container->is_cut = true;
    return container_finish(container, failure);
  }
  if (status > SCAN_BAD_UTF8)
    return refuse_scan(container, status, failure);
  *value = (ContainerValue){doc->nodes, json_text(doc->nodes), window_location(window, 0)};
  container->count++;
  container->has_multiline_value |= doc->newlines > 0;
  container->is_prose &= container->count == 1 && container->shape == FILE_SEQUENCE;
  window_pass_value(window, doc);
  return READ_OK;
}

static ContainerValue take_text(Window *window, size_t size) {
  ContainerValue text = {NULL, {window_rest(window, 0).data, size}, window_location(window, 0)};
  window_pass(window, size);
  return text;
}

static ReadStatus next_after_fence(Container *container, ContainerValue *value, Failure *failure) {
  Window *window = &container->window;
  if (window_pass_space(window) == WINDOW_END)
    return container_finish(container, failure);
  if (opening_has_fence(window, 0) || opening_looks_like_json(window, 0)) {
    container->is_prose = true;
    return refuse_syntax(container, 0, "more code follows the first code block", failure);
  }
  *value = take_text(window, window_line(window, 0, MOST_LINE_BYTES).size);
  return READ_OK;
}

static ReadStatus next_after_json(Container *container, ContainerValue *value, Failure *failure) {
  Window *window = &container->window;
  int next = window_pass_space(window);
  if (next == WINDOW_END)
    return container_finish(container, failure);
  if (next == ',' && opening_looks_like_json(window, window_token(window, 1)))
    return refuse_syntax(
        container, 0, "trailing comma: remove it, or put the values between '[' and ']'", failure);
  if (!container->is_fenced || !opening_has_fence(window, 0))
    return refuse_syntax(container, 0,
                         next == ',' ? "trailing comma" : "more text follows the JSON", failure);
  window_pass(window, window_line(window, 0, MOST_LINE_BYTES).size);
  container->stage = STAGE_AFTER_FENCE;
  return next_after_fence(container, value, failure);
}

/* Passes the comma between two members or elements. READ_END at the closing bracket. */
static ReadStatus pass_separator(Container *container, bool is_first, char closer,
                                 Failure *failure) {
  Window *window = &container->window;
  int next = window_pass_space(window);
  if (next == closer) {
    window_pass(window, 1);
    return READ_END;
  }
  if (is_first)
    return READ_OK;
  if (next != ',')
    return refuse_syntax(container, 0,
                         closer == ']' ? "expected a comma or ']'" : "expected a comma or '}'",
                         failure);
  size_t size = window_token(window, 1);
  if (window_peek(window, size) == closer)
    return refuse_syntax(container, 0, "trailing comma", failure);
  window_pass(window, size);
  return READ_OK;
}

static ReadStatus pass_member_value(Container *container, bool is_version, Failure *failure) {
  Window *window = &container->window;
  ScanStatus status = window_scan(window, 0, SIZE_MAX, &container->doc);
  if (status > SCAN_BAD_UTF8)
    return refuse_scan(container, status, failure);
  const JsonNode *value = container->doc.nodes;
  if (is_version && !(json_is(value, NODE_NUMBER) && json_double(value) == 1))
    return container_refuse(container, window_location(window, 0), failure,
                            "fixture_version %.*s is not known: only 1 is read",
                            STR_ARG(utf8_prefix(json_text(value), 20)));
  container->has_version |= is_version;
  window_pass_value(window, &container->doc);
  return READ_OK;
}

/* Passes a fixture's members, to just inside `frames` (READ_OK) or past its end (READ_END). */
static ReadStatus pass_members(Container *container, bool is_first, Failure *failure) {
  Window *window = &container->window;
  ReadStatus status;
  for (; (status = pass_separator(container, is_first, '}', failure)) == READ_OK;
       is_first = false) {
    bool is_frames = window_has(window, 0, STR("\"frames\""));
    bool is_version = window_has(window, 0, STR("\"fixture_version\""));
    if (window_peek(window, 0) != '"')
      return refuse_syntax(container, 0, "expected a key in double quotes", failure);
    if (is_frames && container->stage == STAGE_VALUES)
      return refuse_syntax(container, 0, "the fixture has \"frames\" twice", failure);
    if ((status = pass_member_value(container, false, failure)) != READ_OK)
      return status;
    if (window_pass_space(window) != ':')
      return refuse_syntax(container, 0, "expected a colon", failure);
    window_pass(window, 1);
    if (window_pass_space(window) == '[' && is_frames) {
      window_pass(window, 1);
      return READ_OK;
    }
    if ((status = pass_member_value(container, is_version, failure)) != READ_OK)
      return status;
  }
  return status;
}

static ReadStatus next_in_list(Container *container, ContainerValue *value, Failure *failure) {
  ReadStatus status = pass_separator(container, container->count == 0, ']', failure);
  if (status == READ_OK)
    return take_value(container, value, failure);
  if (status == READ_END && container->shape == FILE_FIXTURE) {
    status = pass_members(container, false, failure);
    if (status == READ_END && !container->has_version)
      return container_refuse(container, window_location(&container->window, 0), failure,
                              "the fixture has no fixture_version");
  }
  return status == READ_END ? next_after_json(container, value, failure) : status;
}

static ReadStatus next_value(Container *container, ContainerValue *value, Failure *failure) {
  if (container->shape == FILE_ARRAY || container->shape == FILE_FIXTURE)
    return next_in_list(container, value, failure);
  int next = window_pass_space(&container->window);
  bool is_over = next == WINDOW_END || next == ',' || next == '`' || next == '~';
  return is_over ? next_after_json(container, value, failure)
                 : take_value(container, value, failure);
}

static ReadStatus open_json(Container *container, ContainerValue *value, Failure *failure) {
  Window *window = &container->window;
  Preamble fence = opening_preamble(window, &container->doc);
  window_pass(window, fence.size);
  bool looks_like_json = opening_looks_like_json(window, 0);
  container->is_prose |= !looks_like_json;
  container->opens_plainly =
      looks_like_json && !container->is_fenced && window_location(window, 0).column == 1;
  container->shape = opening_shape(window, &container->doc);
  if (container->shape == FILE_ARRAY || container->shape == FILE_FIXTURE)
    window_pass(window, 1);
  if (container->shape == FILE_FIXTURE) {
    container->is_prose = false;
    ReadStatus status = pass_members(container, true, failure);
    if (status != READ_OK)
      return status;
  }
  container->stage = STAGE_VALUES;
  return next_value(container, value, failure);
}

static ReadStatus next_title(Container *container, ContainerValue *value, Failure *failure) {
  Window *window = &container->window;
  if (window_pass_space(window) == WINDOW_END)
    return container_finish(container, failure);
  Preamble preamble = opening_preamble(window, &container->doc);
  container->is_prose = preamble.problem || preamble.size;
  if (preamble.problem)
    return refuse_syntax(container, preamble.problem_at, preamble.problem, failure);
  container->is_fenced = preamble.is_fenced;
  container->stage = STAGE_OPENING;
  if (preamble.title_end == 0)
    return open_json(container, value, failure);
  window_pass(window, preamble.title_start);
  *value = take_text(window, preamble.title_end - preamble.title_start);
  return READ_OK;
}

ReadStatus container_next(Container *container, ContainerValue *value, Failure *failure) {
  switch (container->stage) {
  case STAGE_TITLE:
    return next_title(container, value, failure);
  case STAGE_OPENING:
    window_pass_space(&container->window);
    return open_json(container, value, failure);
  case STAGE_VALUES:
    return next_value(container, value, failure);
  case STAGE_AFTER_FENCE:
    return next_after_fence(container, value, failure);
  default:
    return READ_END;
  }
}

void container_close(Container *container) {
  window_close(&container->window);
  json_doc_free(&container->doc);
}
