#include "json/scan.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/limits.h"
#include "base/mem.h"
#include "base/utf8.h"
#include "json/keys.h"
#include "json/plain.h"

/* The functions that scan a token take its start and return its end, or NULL after a problem. */

typedef struct {
  uint32_t node;
  uint32_t count;
  uint32_t spaces_before; /* the scanner's `spaces` when the container opened */
  uint16_t deepest_child;
  char closer;       /* NUL for the document */
  uint64_t key_bits; /* one bit for each key, chosen by its hash */
  uint64_t suspects; /* not 0 when a key is escaped, or its bit was set already */
} OpenContainer;

typedef struct {
  JsonDoc *doc;
  const char *end;
  ScanStatus status;
  uint32_t spaces;   /* runs of white space so far */
  uint32_t repeated; /* index of the first repeated member, or 0 */
} Scanner;

__attribute__((cold)) static const char *stop(Scanner *scanner, const char *at, ScanStatus status,
                                              const char *problem) {
  scanner->status = status;
  scanner->doc->problem = problem;
  scanner->doc->problem_at = at;
  return NULL;
}

__attribute__((cold)) static const char *unexpected(Scanner *scanner, const char *at,
                                                    const char *problem) {
  return at == scanner->end ? stop(scanner, at, SCAN_INCOMPLETE, "the JSON ends too early")
                            : stop(scanner, at, SCAN_INVALID, problem);
}

/* The byte at `at`, or a NUL at the end: no token starts with or allows one. */
static ALWAYS_INLINE char peek(const Scanner *scanner, const char *at) {
  return at < scanner->end ? *at : (char)0;
}

static const char *skip_space_run(Scanner *scanner, const char *at) {
  const char *start = at;
  for (; at < scanner->end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'); at++)
    scanner->doc->newlines += *at == '\n';
  scanner->spaces += at > start;
  return at;
}

static ALWAYS_INLINE const char *skip_space(Scanner *scanner, const char *at) {
  return peek(scanner, at) > ' ' ? at : skip_space_run(scanner, at);
}

static const char *scan_escape(Scanner *scanner, const char *at) {
  char letter = peek(scanner, ++at);
  if (letter == '"' || letter == '\\' || letter == '/' || letter == 'b' || letter == 'f' ||
      letter == 'n' || letter == 'r' || letter == 't')
    return at + 1;
  if (letter != 'u')
    return unexpected(scanner, at, "unknown escape");
  for (int digits = 0; digits < 4; digits++)
    if (!isxdigit((unsigned char)peek(scanner, ++at)))
      return unexpected(scanner, at, "\\u needs four hexadecimal digits");
  return at + 1;
}

static const char *scan_wide_characters(Scanner *scanner, const char *at) {
  while (peek(scanner, at) & 0x80) {
    uint32_t ignored;
    size_t size = utf8_decode(str_between(at, scanner->end), &ignored);
    if (size == 0 && scanner->status == SCAN_OK)
      stop(scanner, at, SCAN_BAD_UTF8, "invalid UTF-8");
    at += size ? size : 1;
  }
  return at;
}

static const char *scan_string_rest(Scanner *scanner, const char *at, bool *is_escaped) {
  for (;; at = json_skip_plain(at, scanner->end)) {
    char c = peek(scanner, at);
    if (c == '"')
      return at + 1;
    if (c == '\\') {
      *is_escaped = true;
      at = scan_escape(scanner, at);
    } else if (c & 0x80) {
      at = scan_wide_characters(scanner, at);
    } else {
      at = unexpected(scanner, at,
                      c == '\n' ? "the line ends inside a string"
                                : "unescaped control character in a string");
    }
    if (!at)
      return NULL;
  }
}

static const char *scan_string(Scanner *scanner, const char *at, bool *is_escaped) {
  return scan_string_rest(scanner, json_skip_plain(at + 1, scanner->end), is_escaped);
}

static ALWAYS_INLINE const char *scan_digits(Scanner *scanner, const char *at) {
  if (!char_is_digit(peek(scanner, at)))
    return unexpected(scanner, at, "expected a digit");
  while (char_is_digit(peek(scanner, at)))
    at++;
  return at;
}

static ALWAYS_INLINE const char *scan_number(Scanner *scanner, const char *at, bool *has_fraction) {
  at += *at == '-';
  at = peek(scanner, at) == '0' ? at + 1 : scan_digits(scanner, at);
  if (at && char_is_digit(peek(scanner, at)))
    return unexpected(scanner, at, "a number has a leading zero");
  if (at && peek(scanner, at) == '.') {
    *has_fraction = true;
    at = scan_digits(scanner, at + 1);
  }
  if (at && (peek(scanner, at) | 32) == 'e') {
    *has_fraction = true;
    char sign = peek(scanner, ++at);
    at = scan_digits(scanner, at + (sign == '+' || sign == '-'));
  }
  return at;
}

static const char *scan_word(Scanner *scanner, const char *at, Str word) {
  Str rest = str_between(at, scanner->end);
  if (str_starts_with(rest, word))
    return at + word.size;
  return unexpected(scanner, str_starts_with(word, rest) ? scanner->end : at, "expected a value");
}

static const char *why_no_value(Str rest) {
  if (str_starts_with(rest, STR("NaN")) || str_starts_with(rest, STR("Infinity")))
    return "JSON has no NaN or Infinity";
  if (str_starts_with(rest, STR("'")))
    return "JSON strings take double quotes";
  return "expected a value";
}

static const char *scan_any_scalar(Scanner *scanner, const char *at, JsonNode *node) {
  char c = peek(scanner, at);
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
  return unexpected(scanner, at, why_no_value(str_between(at, scanner->end)));
}

static ALWAYS_INLINE void note_key(OpenContainer *object, JsonNode *member, Str key,
                                   const char *value) {
  uint16_t hash = json_key_hash(key);
  uint64_t bit = (uint64_t)1 << (hash >> 10);
  object->suspects |= object->key_bits & bit;
  object->key_bits |= bit;
  member->key_gap = (uint32_t)(value - key.data);
  member->key_size = (uint32_t)key.size;
  member->key_hash = hash;
}

/* Scans a key and its colon into `member`, and returns where the value starts. */
static const char *scan_any_key(Scanner *scanner, const char *at, OpenContainer *object,
                                JsonNode *member) {
  if (peek(scanner, at) != '"')
    return unexpected(scanner, at, "expected a key in double quotes");
  const char *start = at + 1;
  bool is_escaped = false;
  at = scan_string(scanner, at, &is_escaped);
  if (!at)
    return NULL;
  Str key = str_between(start, at - 1);
  at = skip_space(scanner, at);
  if (peek(scanner, at) != ':')
    return unexpected(scanner, at, "expected a colon");
  at = skip_space(scanner, at + 1);
  note_key(object, member, key, at);
  object->suspects |= is_escaped;
  member->flags = is_escaped ? NODE_KEY_ESCAPED : 0;
  return at;
}

/* The next two take the common case, which is plain ASCII and no white space, and leave all else to
 * the general ones. They may read up to and including `last`. */

static ALWAYS_INLINE const char *scan_key(Scanner *scanner, const char *at, const char *last,
                                          OpenContainer *object, JsonNode *member) {
  uint32_t size;
  if (last - at > PLAIN_BLOCK + 2 && *at == '"' && json_plain_block(at + 1, &size) &&
      memcmp(at + 1 + size, "\":", 2) == 0 && at[size + 3] > ' ') {
    note_key(object, member, (Str){at + 1, size}, at + size + 3);
    return at + size + 3;
  }
  return scan_any_key(scanner, at, object, member);
}

static ALWAYS_INLINE const char *scan_scalar(Scanner *scanner, const char *at, const char *last,
                                             JsonNode *node) {
  if (at < last && *at == '"') {
    const char *stop_at = json_skip_plain(at + 1, last);
    if (*stop_at == '"') {
      node->type = NODE_STRING;
      return stop_at + 1;
    }
  }
  return scan_any_scalar(scanner, at, node);
}

static bool grow_nodes(Scanner *scanner, const char *at) {
  JsonDoc *doc = scanner->doc;
  if (doc->capacity == LIMIT_FRAME_VALUES)
    return stop(scanner, at, SCAN_OVER_LIMIT, "over the limit of 16,000,000 values in a frame");
  doc->capacity = MIN_OF(2 * doc->capacity + 64, (size_t)LIMIT_FRAME_VALUES);
  doc->nodes = mem_resize(doc->nodes, doc->capacity, sizeof *doc->nodes);
  return true;
}

/* Adds the node of the next value, and scans its key if it has one. */
static ALWAYS_INLINE JsonNode *start_node(Scanner *scanner, const char **at, const char *last,
                                          OpenContainer *open, uint32_t index) {
  if (index == scanner->doc->capacity && !grow_nodes(scanner, *at))
    return NULL;
  JsonNode *node = &scanner->doc->nodes[index];
  *node = (JsonNode){.span = 1};
  open->count++;
  if (open->closer == '}' && !(*at = scan_key(scanner, *at, last, open, node)))
    return NULL;
  node->text = *at;
  return node;
}

static ALWAYS_INLINE OpenContainer open_container(const Scanner *scanner, JsonNode *node,
                                                  uint32_t index) {
  bool is_object = *node->text == '{';
  node->type = is_object ? NODE_OBJECT : NODE_ARRAY;
  return (OpenContainer){
      .node = index, .spaces_before = scanner->spaces, .closer = is_object ? '}' : ']'};
}

/* Completes the container's node, now that `end` and the number of nodes are known. */
static ALWAYS_INLINE void close_container(Scanner *scanner, OpenContainer *open, const char *end,
                                          uint32_t used) {
  JsonNode *node = &scanner->doc->nodes[open->node];
  node->size = (uint32_t)(end - node->text);
  node->span = used - open->node;
  node->count = open->count;
  node->depth = open->deepest_child + 1;
  if (scanner->spaces != open->spaces_before)
    node->flags |= NODE_SPACED;
  if (open->suspects) {
    const JsonNode *repeated = json_check_keys(node);
    if (repeated && !scanner->repeated)
      scanner->repeated = (uint32_t)(repeated - scanner->doc->nodes);
  }
  open[-1].deepest_child = MAX_OF(open[-1].deepest_child, node->depth);
}

/* Closes the containers that end at `at`, and scans past the comma after them. Returns where the
 * next member or element starts, or the end of the document. */
static ALWAYS_INLINE const char *scan_separator(Scanner *scanner, const char *at,
                                                OpenContainer **open, uint32_t used) {
  for (; (*open)->closer; --*open) {
    at = skip_space(scanner, at);
    if (peek(scanner, at) == (*open)->closer) {
      close_container(scanner, *open, ++at, used);
      continue;
    }
    if (peek(scanner, at) != ',')
      return unexpected(scanner, at,
                        (*open)->closer == '}' ? "expected a comma or '}'"
                                               : "expected a comma or ']'");
    const char *next = skip_space(scanner, at + 1);
    return peek(scanner, next) == (*open)->closer ? unexpected(scanner, at, "trailing comma")
                                                  : next;
  }
  return at;
}

/* One pass of the loop takes one value, then closes the containers that end after it. */
static const char *scan_value(Scanner *scanner, const char *at) {
  /* The first entry stands for the document. A record wraps a frame in one more level. */
  OpenContainer stack[1 + LIMIT_NESTING + 1];
  OpenContainer *open = stack;
  *open = (OpenContainer){0};
  if (at == scanner->end)
    return unexpected(scanner, at, "expected a value");
  const char *last = scanner->end - 1;

  for (uint32_t used = 0;;) {
    JsonNode *node = start_node(scanner, &at, last, open, used++);
    if (!node)
      return NULL;

    if (at <= last && (*at | ('{' ^ '[')) == '{') {
      if (open == &stack[COUNT_OF(stack) - 1])
        return stop(scanner, at, SCAN_OVER_LIMIT, "over the nesting limit of 1,024 levels");
      *++open = open_container(scanner, node, used - 1);
      at = skip_space(scanner, at + 1);
      if (peek(scanner, at) != open->closer)
        continue;
    } else {
      if (!(at = scan_scalar(scanner, at, last, node)))
        return NULL;
      node->size = (uint32_t)(at - node->text);
      if (at < last && memcmp(at, ",\"", 2) == 0 && open->closer) {
        at++;
        continue;
      }
    }
    at = scan_separator(scanner, at, &open, used);
    if (!at || !open->closer)
      return at;
  }
}

ScanStatus json_scan_first(JsonDoc *doc, Str text) {
  *doc = (JsonDoc){.nodes = doc->nodes, .capacity = doc->capacity};
  const char *start = text.data ? text.data : "";
  /* Nodes count bytes in 32 bits. Callers hold frames to a lower limit than this. */
  Scanner scanner = {.doc = doc, .end = start + MIN_OF(text.size, (size_t)INT32_MAX)};
  doc->end = scan_value(&scanner, skip_space(&scanner, start));
  if (doc->end && scanner.repeated)
    doc->repeated = &doc->nodes[scanner.repeated];
  if (scanner.status == SCAN_INCOMPLETE && text.size > INT32_MAX)
    stop(&scanner, start, SCAN_OVER_LIMIT, "a JSON value of over 2 GiB");
  return scanner.status;
}

ScanStatus json_scan(JsonDoc *doc, Str text) {
  ScanStatus status = json_scan_first(doc, text);
  if (!doc->end)
    return status;
  size_t newlines = doc->newlines;
  Scanner scanner = {.doc = doc, .end = text.data + text.size, .status = status};
  const char *rest = skip_space_run(&scanner, doc->end);
  doc->newlines = newlines;
  if (rest < scanner.end)
    stop(&scanner, rest, SCAN_INVALID, "more text follows the JSON value");
  return scanner.status;
}

void json_doc_free(JsonDoc *doc) {
  free(doc->nodes);
  *doc = (JsonDoc){0};
}
