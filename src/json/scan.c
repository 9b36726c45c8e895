#include "json/scan.h"

#include <stdlib.h>

#include "base/limits.h"
#include "base/mem.h"
#include "json/keys.h"
#include "json/template.h"
#include "json/token.h"

typedef struct {
  uint64_t key_bits; /* one bit for each key, chosen by its hash */
  uint32_t node;
  uint32_t count;
  uint32_t spaces_before; /* the scanner's `spaces` when the container opened */
  uint32_t deepest_child;
  char closer;           /* NUL for the document */
  bool has_odd_keys;     /* perhaps: a key is escaped, or its bit was set already */
  bool fits_no_template; /* it is an object that was tried against them */
} OpenContainer;

static bool is_space(char c) {
  return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static ALWAYS_INLINE const char *skip_space(Scanner *scanner, const char *at) {
  for (; UNLIKELY(at < scanner->end && *at <= ' ' && is_space(*at)); at++) {
    scanner->doc->newlines += *at == '\n';
    scanner->spaces++;
  }
  return at;
}

/* For a closing bracket where a member or an element should be. */
static const char *stop_at_trailing_comma(Scanner *scanner, const char *at) {
  while (*at != ',')
    at--;
  return scan_stop(scanner, at, SCAN_INVALID, "trailing comma");
}

/* ---- Keys. Each function starts the member's node, and returns where its value starts. */

static ALWAYS_INLINE const char *start_member(OpenContainer *object, JsonNode *member, Str key,
                                              const char *value) {
  uint16_t hash = json_key_hash(key);
  uint64_t bit = (uint64_t)1 << (hash >> 10);
  if (UNLIKELY(object->key_bits & bit))
    object->has_odd_keys = true;
  object->key_bits |= bit;
  *member = (JsonNode){.text = value,
                       .span = 1,
                       .key_gap = (uint32_t)(value - key.data),
                       .key_size = (uint32_t)key.size,
                       .key_hash = hash};
  return value;
}

static OUT_OF_LINE const char *scan_any_key(Scanner *scanner, const char *at, OpenContainer *object,
                                            JsonNode *member) {
  at = skip_space(scanner, at);
  if (scan_peek(scanner, at) == '}')
    return stop_at_trailing_comma(scanner, at);
  if (scan_peek(scanner, at) != '"')
    return scan_unexpected(scanner, at, "expected a key in double quotes");
  const char *start = at + 1;
  bool is_escaped = false;
  at = scan_string(scanner, start, &is_escaped);
  if (!at)
    return NULL;
  Str key = str_between(start, at - 1);
  at = skip_space(scanner, at);
  if (scan_peek(scanner, at) != ':')
    return scan_unexpected(scanner, at, "expected a colon");
  at = start_member(object, member, key, skip_space(scanner, at + 1));
  object->has_odd_keys |= is_escaped;
  member->flags = is_escaped ? NODE_KEY_ESCAPED : 0;
  return at;
}

/* The same, but quick for plain ASCII. */
static ALWAYS_INLINE const char *scan_key(Scanner *scanner, const char *at, OpenContainer *object,
                                          JsonNode *member) {
  if (LIKELY(at < scanner->roomy_end && *at == '"')) {
    const char *end = scan_plain_blocks(scanner, at + 1);
    if (LIKELY(memcmp(end, "\":", 2) == 0)) {
      const char *value = LIKELY(end[2] > ' ') ? end + 2 : skip_space(scanner, end + 2);
      return start_member(object, member, str_between(at + 1, end), value);
    }
  }
  return scan_any_key(scanner, at, object, member);
}

/* ---- Containers. */

static OUT_OF_LINE bool grow_nodes(Scanner *scanner, const char *at) {
  JsonDoc *doc = scanner->doc;
  if (doc->capacity == LIMIT_FRAME_VALUES)
    return scan_stop(scanner, at, SCAN_OVER_LIMIT,
                     "over the limit of 16,000,000 values in a frame");
  doc->capacity = MIN_OF(2 * doc->capacity + TEMPLATE_NODES, (size_t)LIMIT_FRAME_VALUES);
  doc->nodes = mem_resize(doc->nodes, doc->capacity, sizeof *doc->nodes);
  return true;
}

/* Adds the node of the next value, and returns where that starts, after its key if it has one. */
static ALWAYS_INLINE const char *start_node(Scanner *scanner, const char *at, OpenContainer *open,
                                            JsonNode *node) {
  open->count++;
  if (open->closer == '}')
    return scan_key(scanner, at, open, node);
  at = skip_space(scanner, at);
  if (scan_peek(scanner, at) == ']' && open->closer)
    return stop_at_trailing_comma(scanner, at);
  *node = (JsonNode){.text = at, .span = 1};
  return at;
}

/* Completes the container's node, now that `end` and the number of nodes are known. */
static ALWAYS_INLINE void close_container(Scanner *scanner, OpenContainer *open, const char *end,
                                          uint32_t used) {
  JsonNode *node = &scanner->doc->nodes[open->node];
  node->size = (uint32_t)(end - node->text);
  node->span = used - open->node;
  node->type = open->closer == '}' ? NODE_OBJECT : NODE_ARRAY;
  node->count = open->count;
  node->depth = open->deepest_child + 1;
  if (scanner->spaces != open->spaces_before)
    node->flags |= NODE_SPACED;
  if (open->has_odd_keys) {
    const JsonNode *repeated = json_check_keys(node);
    if (repeated && !scanner->repeated)
      scanner->repeated = (uint32_t)(repeated - scanner->doc->nodes);
  }
  open[-1].deepest_child = MAX_OF(open[-1].deepest_child, node->depth);
  if (open->fits_no_template && scanner->status == SCAN_OK && !scanner->repeated)
    template_offer(scanner->doc, node);
}

/* Closes the containers that end at `at`, and scans past the comma after them. Returns where the
 * next member or element starts, or the end of the document. */
static ALWAYS_INLINE const char *scan_separator(Scanner *scanner, const char *at,
                                                OpenContainer **open, uint32_t used) {
  while ((*open)->closer) {
    char c = scan_peek(scanner, at);
    if (c == ',')
      return at + 1;
    if (c == (*open)->closer)
      close_container(scanner, (*open)--, ++at, used);
    else if (is_space(c))
      at = skip_space(scanner, at);
    else
      return scan_unexpected(scanner, at,
                             (*open)->closer == '}' ? "expected a comma or '}'"
                                                    : "expected a comma or ']'");
  }
  return at;
}

/* Templates are for whole documents and for the objects in arrays. Text that they were tried on in
 * vain is left to the full scan, or each level of arrays would read it once more. */
static ALWAYS_INLINE bool may_fit_template(const Scanner *scanner, const char *at,
                                           const OpenContainer *parent, size_t level, size_t used) {
  return parent->closer != '}' && at >= scanner->compared &&
         level + TEMPLATE_NODES < LIMIT_NESTING && used + TEMPLATE_NODES <= scanner->doc->capacity;
}

/* One pass of the loop takes one value, then closes the containers that end after it. */
static const char *scan_value(Scanner *scanner, const char *at) {
  /* The first entry stands for the document. A record wraps a frame in one more level. */
  OpenContainer stack[1 + LIMIT_NESTING + 1];
  OpenContainer *open = stack;
  *open = (OpenContainer){0};
  JsonDoc *doc = scanner->doc;

  for (uint32_t used = 0;;) {
    if (UNLIKELY(used == doc->capacity) && !grow_nodes(scanner, at))
      return NULL;
    JsonNode *node = &doc->nodes[used];
    if (!(at = start_node(scanner, at, open, node)))
      return NULL;

    char first = scan_peek(scanner, at);
    bool may_fit =
        first == '{' && may_fit_template(scanner, at, open, (size_t)(open - stack), used);
    if (first != '{' && first != '[') {
      if (!(at = scan_scalar(scanner, at, node)))
        return NULL;
      node->size = (uint32_t)(at - node->text);
      used++;
    } else if (may_fit && template_scan(scanner, at, node)) {
      open->deepest_child = MAX_OF(open->deepest_child, node->depth);
      at = json_end(node);
      used += node->span;
    } else if (open == &stack[COUNT_OF(stack) - 1]) {
      return scan_stop(scanner, at, SCAN_OVER_LIMIT, "over the nesting limit of 1,024 levels");
    } else {
      *++open = (OpenContainer){.node = used++,
                                .spaces_before = scanner->spaces,
                                .closer = first == '{' ? '}' : ']',
                                .fits_no_template = may_fit};
      at = skip_space(scanner, at + 1);
      if (scan_peek(scanner, at) != open->closer)
        continue;
    }
    at = scan_separator(scanner, at, &open, used);
    if (!at || !open->closer)
      return at;
  }
}

ScanStatus json_scan_first(JsonDoc *doc, Str text) {
  doc->newlines = 0;
  doc->repeated = NULL;
  doc->problem = doc->problem_at = NULL;
  const char *start = text.data ? text.data : "";
  /* Nodes count bytes in 32 bits. Callers hold frames to a lower limit than this. */
  size_t size = MIN_OF(text.size, (size_t)INT32_MAX);
  Scanner scanner = {doc, start + size,
                     .roomy_end = start + (size > SCAN_ROOM ? size - SCAN_ROOM : 0),
                     .compared = start};
  doc->end = scan_value(&scanner, start);
  if (doc->end && scanner.repeated)
    doc->repeated = &doc->nodes[scanner.repeated];
  if (scanner.status == SCAN_INCOMPLETE && text.size > INT32_MAX)
    scan_stop(&scanner, start, SCAN_OVER_LIMIT, "a JSON value of over 2 GiB");
  return scanner.status;
}

ScanStatus json_scan(JsonDoc *doc, Str text) {
  ScanStatus status = json_scan_first(doc, text);
  if (!doc->end)
    return status;
  size_t newlines = doc->newlines;
  Scanner scanner = {.doc = doc, .end = text.data + text.size, .status = status};
  const char *rest = skip_space(&scanner, doc->end);
  doc->newlines = newlines;
  if (rest < scanner.end)
    scan_stop(&scanner, rest, SCAN_INVALID, "more text follows the JSON value");
  return scanner.status;
}

void json_doc_free(JsonDoc *doc) {
  free(doc->nodes);
  templates_free(doc->templates);
  *doc = (JsonDoc){0};
}
