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

static const char *scan_unicode_escape(Scanner *scanner, const char *at) {
  if (scan_peek(scanner, at) != 'u')
    return scan_unexpected(scanner, at, "unknown escape");
  for (int digits = 0; digits < 4; digits++)
    if (!isxdigit((unsigned char)scan_peek(scanner, ++at)))
      return scan_unexpected(scanner, at, "\\u needs four hexadecimal digits");
  return at + 1;
}

static ALWAYS_INLINE const char *scan_escape(Scanner *scanner, const char *at) {
  static const bool is_whole_escape[256] = {
      ['"'] = true, ['\\'] = true, ['/'] = true, ['b'] = true,
      ['f'] = true, ['n'] = true,  ['r'] = true, ['t'] = true};
  return is_whole_escape[(unsigned char)scan_peek(scanner, at + 1)]
             ? at + 2
             : scan_unicode_escape(scanner, at + 1);
}

static ALWAYS_INLINE const char *scan_wide_characters(Scanner *scanner, const char *at) {
  do {
    size_t size = utf8_wide_size(str_between(at, scanner->end));
    if (size == 0 && scanner->status == SCAN_OK)
      scan_stop(scanner, at, SCAN_BAD_UTF8, "invalid UTF-8");
    at += size ? size : 1;
  } while (scan_peek(scanner, at) & 0x80);
  return at;
}

static ALWAYS_INLINE const char *scan_string_rest(Scanner *scanner, const char *at,
                                                  bool *is_escaped) {
  do {
    at = json_skip_plain(at, scanner->end);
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
  } while (at);
  return NULL;
}

const char *scan_string(Scanner *scanner, const char *at, bool *is_escaped) {
  return scan_string_rest(scanner, at, is_escaped);
}

const char *scan_string_value(Scanner *scanner, const char *at, JsonNode *node) {
  bool is_escaped = false;
  at = scan_string_rest(scanner, at, &is_escaped);
  node->type = NODE_STRING;
  node->flags |= is_escaped ? NODE_ESCAPED : 0;
  return at;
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

static ALWAYS_INLINE const char *scan_word(Scanner *scanner, const char *at, Str word) {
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
  if (c == '"')
    return scan_string_value(scanner, at + 1, node);
  if (c == '-' || char_is_digit(c)) {
    bool has_fraction = false;
    node->type = NODE_NUMBER;
    at = scan_number(scanner, at, &has_fraction);
    node->flags |= has_fraction ? NODE_FRACTION : 0;
    return at;
  }
  node->type = c == 't' ? NODE_TRUE : c == 'f' ? NODE_FALSE : NODE_NULL;
  if (c == 'f')
    return scan_word(scanner, at, STR("false"));
  if (c == 't' || c == 'n')
    return scan_word(scanner, at, c == 't' ? STR("true") : STR("null"));
  return scan_unexpected(scanner, at, why_no_value(str_between(at, scanner->end)));
}
