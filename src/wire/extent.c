#include "wire/extent.h"

#include "json/plain.h"

static ExtentState closed_if_outermost(const Extent *extent) {
  return extent->depth == 0 ? EXTENT_CLOSED : EXTENT_OPEN;
}

static ExtentState step_in_string(Extent *extent, char c) {
  if ((unsigned char)c < ' ')
    return EXTENT_BROKEN;
  extent->is_in_string = extent->is_escaped || c != '"';
  extent->is_escaped = !extent->is_escaped && c == '\\';
  return extent->is_in_string ? EXTENT_OPEN : closed_if_outermost(extent);
}

static ExtentState step(Extent *extent, char c) {
  if (char_is_digit(c) || (c >= 'a' && c <= 'u') || c == '-' || c == '+' || c == '.' || c == 'E') {
    extent->is_in_word = extent->depth == 0;
    return EXTENT_OPEN;
  }
  if (extent->is_in_word)
    return EXTENT_CLOSED;
  switch (c) {
  case '"':
    extent->is_in_string = true;
    return EXTENT_OPEN;
  case '{':
  case '[':
    extent->depth++;
    return EXTENT_OPEN;
  case '}':
  case ']':
    if (extent->depth == 0)
      return EXTENT_BROKEN;
    extent->depth--;
    return closed_if_outermost(extent);
  case ',':
  case ':':
    return extent->depth ? EXTENT_OPEN : EXTENT_BROKEN;
  default:
    return char_is_space(c) ? EXTENT_OPEN : EXTENT_BROKEN;
  }
}

ExtentState extent_follow(Extent *extent, Str text) {
  while (extent->state == EXTENT_OPEN && extent->size < text.size) {
    const char *at = text.data + extent->size;
    const char *end = text.data + text.size;
    if (extent->is_in_string && !extent->is_escaped)
      at = json_skip_plain(at, end);
    if (at < end) {
      extent->state = extent->is_in_string ? step_in_string(extent, *at) : step(extent, *at);
      at += extent->state != EXTENT_BROKEN;
    }
    extent->size = (size_t)(at - text.data);
  }
  return extent->state;
}

static bool is_escaped_at(Str text, size_t at) {
  size_t backslashes = 0;
  while (backslashes < at && text.data[at - backslashes - 1] == '\\')
    backslashes++;
  return backslashes % 2;
}

const char *extent_last_object(Str text) {
  if (!str_ends_with(text, STR("}")))
    return NULL;
  size_t depth = 0;
  bool is_in_string = false;
  for (size_t at = text.size; at-- > 0;) {
    char c = text.data[at];
    if (c == '"' && !is_escaped_at(text, at))
      is_in_string = !is_in_string;
    else if (c == '}' && !is_in_string)
      depth++;
    else if (c == '{' && !is_in_string && --depth == 0)
      return text.data + at;
  }
  return NULL;
}
