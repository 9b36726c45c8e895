#include "json/token.h"

#include <ctype.h>

#include "base/utf8.h"

const char *scan_stop(Scanner *scanner, const char *at, ScanStatus status, const char *problem) {
  scanner->status = status;
  scanner->doc->problem = problem;
  scanner->doc->problem_at = at;
  return NULL;
}

const char *scan_unexpected(Scanner *scanner, const char *at, const char *problem) {
  return at == scanner->end ? scan_stop(scanner, at, SCAN_INCOMPLETE, "the JSON ends too early")
                            : scan_stop(scanner, at, SCAN_INVALID, problem);
}

static const char *scan_escape(Scanner *scanner, const char *at) {
  char letter = scan_peek(scanner, ++at);
  if (letter == '"' || letter == '\\' || letter == '/' || letter == 'b' || letter == 'f' ||
      letter == 'n' || letter == 'r' || letter == 't')
    return at + 1;
  if (letter != 'u')
    return scan_unexpected(scanner, at, "unknown escape");
  for (int digits = 0; digits < 4; digits++)
    if (!isxdigit((unsigned char)scan_peek(scanner, ++at)))
      return scan_unexpected(scanner, at, "\\u needs four hexadecimal digits");
  return at + 1;
}

static const char *scan_wide_characters(Scanner *scanner, const char *at) {
  while (scan_peek(scanner, at) & 0x80) {
    uint32_t ignored;
    size_t size = utf8_decode(str_between(at, scanner->end), &ignored);
    if (size == 0 && scanner->status == SCAN_OK)
      scan_stop(scanner, at, SCAN_BAD_UTF8, "invalid UTF-8");
    at += size ? size : 1;
  }
  return at;
}

static const char *scan_string_rest(Scanner *scanner, const char *at, bool *is_escaped) {
  for (;; at = json_skip_plain(at, scanner->end)) {
    char c = scan_peek(scanner, at);
    if (c == '"')
      return at + 1;
    if (c == '\\') {
      *is_escaped = true;
      at = scan_escape(scanner, at);
    } else if (c & 0x80) {
      at = scan_wide_characters(scanner, at);
    } else {
      at = scan_unexpected(scanner, at,
                           c == '\n' ? "the line ends inside a string"
                                     : "unescaped control character in a string");
    }
    if (!at)
      return NULL;
  }
}

const char *scan_string(Scanner *scanner, const char *at, bool *is_escaped) {
  return scan_string_rest(scanner, json_skip_plain(at + 1, scanner->end), is_escaped);
}

static ALWAYS_INLINE const char *scan_digits(Scanner *scanner, const char *at) {
  if (!char_is_digit(scan_peek(scanner, at)))
    return scan_unexpected(scanner, at, "expected a digit");
  while (char_is_digit(scan_peek(scanner, at)))
    at++;
  return at;
}

static ALWAYS_INLINE const char *scan_number(Scanner *scanner, const char *at, bool *has_fraction) {
  at += *at == '-';
  at = scan_peek(scanner, at) == '0' ? at + 1 : scan_digits(scanner, at);
  if (at && char_is_digit(scan_peek(scanner, at)))
    return scan_unexpected(scanner, at, "a number has a leading zero");
  if (at && scan_peek(scanner, at) == '.') {
    *has_fraction = true;
    at = scan_digits(scanner, at + 1);
  }
  if (at && (scan_peek(scanner, at) | 32) == 'e') {
    *has_fraction = true;
    char sign = scan_peek(scanner, ++at);
    at = scan_digits(scanner, at + (sign == '+' || sign == '-'));
  }
  return at;
}

static const char *scan_word(Scanner *scanner, const char *at, Str word) {
  Str rest = str_between(at, scanner->end);
  if (str_starts_with(rest, word))
    return at + word.size;
  return scan_unexpected(scanner, str_starts_with(word, rest) ? scanner->end : at,
                         "expected a value");
}

static const char *why_no_value(Str rest) {
  if (str_starts_with(rest, STR("NaN")) || str_starts_with(rest, STR("Infinity")))
    return "JSON has no NaN or Infinity";
  if (str_starts_with(rest, STR("'")))
    return "JSON strings take double quotes";
  return "expected a value";
}

const char *scan_any_scalar(Scanner *scanner, const char *at, JsonNode *node) {
  char c = scan_peek(scanner, at);
  bool is_special = false;
  if (c == '"') {
    node->type = NODE_STRING;
    at = scan_string(scanner, at, &is_special);
    node->flags |= is_special ? NODE_ESCAPED : 0;
    return at;
  }
  if (c == '-' || char_is_digit(c)) {
    node->type = NODE_NUMBER;
    at = scan_number(scanner, at, &is_special);
    node->flags |= is_special ? NODE_FRACTION : 0;
    return at;
  }
  node->type = c == 't' ? NODE_TRUE : c == 'f' ? NODE_FALSE : NODE_NULL;
  if (c == 't' || c == 'f' || c == 'n')
    return scan_word(scanner, at, c == 't' ? STR("true") : c == 'f' ? STR("false") : STR("null"));
  return scan_unexpected(scanner, at, why_no_value(str_between(at, scanner->end)));
}
