#include "json/scan.h"

#include <stdlib.h>

#include "base/limits.h"
#include "base/mem.h"
#include "json/keys.h"
#include "json/template.h"
#include "json/token.h"

typedef struct {
  uint32_t node;
  uint32_t count;
  uint32_t spaces_before; /* the scanner's `spaces` when the container opened */
  uint16_t deepest_child;
  char closer;       /* NUL for the document */
  uint64_t key_bits; /* one bit for each key, chosen by its hash */
  uint64_t suspects; /* not 0 when a key is escaped, or its bit was set already */
} OpenContainer;

static const char *skip_space_run(Scanner *scanner, const char *at) {
  const char *start = at;
  for (; at < scanner->end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'); at++)
    scanner->doc->newlines += *at == '\n';
  scanner->spaces += at > start;
  return at;
}

static ALWAYS_INLINE const char *skip_space(Scanner *scanner, const char *at) {
  return scan_peek(scanner, at) > ' ' ? at : skip_space_run(scanner, at);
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
  if (scan_peek(scanner, at) != '"')
    return scan_unexpected(scanner, at, "expected a key in double quotes");
  const char *start = at + 1;
  bool is_escaped = false;
  at = scan_string(scanner, at, &is_escaped);
  if (!at)
    return NULL;
  Str key = str_between(start, at - 1);
  at = skip_space(scanner, at);
  if (scan_peek(scanner, at) != ':')
    return scan_unexpected(scanner, at, "expected a colon");
  at = skip_space(scanner, at + 1);
  note_key(object, member, key, at);
  object->suspects |= is_escaped;
  member->flags = is_escaped ? NODE_KEY_ESCAPED : 0;
  return at;
}

/* The same, but quick for plain ASCII and no white space. `last` is the text's last byte. */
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

static bool grow_nodes(Scanner *scanner, const char *at) {
  JsonDoc *doc = scanner->doc;
  if (doc->capacity == LIMIT_FRAME_VALUES)
    return scan_stop(scanner, at, SCAN_OVER_LIMIT,
                     "over the limit of 16,000,000 values in a frame");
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
    if (scan_peek(scanner, at) == (*open)->closer) {
      close_container(scanner, *open, ++at, used);
      continue;
    }
    if (scan_peek(scanner, at) != ',')
      return scan_unexpected(scanner, at,
                             (*open)->closer == '}' ? "expected a comma or '}'"
                                                    : "expected a comma or ']'");
    const char *next = skip_space(scanner, at + 1);
    return scan_peek(scanner, next) == (*open)->closer
               ? scan_unexpected(scanner, at, "trailing comma")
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
    return scan_unexpected(scanner, at, "expected a value");
  const char *last = scanner->end - 1;

  for (uint32_t used = 0;;) {
    JsonNode *node = start_node(scanner, &at, last, open, used++);
    if (!node)
      return NULL;

    if (at <= last && (*at | ('{' ^ '[')) == '{') {
      if (open == &stack[COUNT_OF(stack) - 1])
        return scan_stop(scanner, at, SCAN_OVER_LIMIT, "over the nesting limit of 1,024 levels");
      *++open = open_container(scanner, node, used - 1);
      at = skip_space(scanner, at + 1);
      if (scan_peek(scanner, at) != open->closer)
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
  *doc = (JsonDoc){.nodes = doc->nodes,
                   .capacity = doc->capacity,
                   .template = doc->template,
                   .misses = doc->misses};
  const char *start = text.data ? text.data : "";
  /* Nodes count bytes in 32 bits. Callers hold frames to a lower limit than this. */
  Scanner scanner = {.doc = doc, .end = start + MIN_OF(text.size, (size_t)INT32_MAX)};
  const char *value = skip_space(&scanner, start);
  if (doc->template && template_scan(doc, str_between(value, scanner.end)))
    return SCAN_OK;
  doc->end = scan_value(&scanner, value);
  if (doc->end && scanner.repeated)
    doc->repeated = &doc->nodes[scanner.repeated];
  if (scanner.status == SCAN_INCOMPLETE && text.size > INT32_MAX)
    scan_stop(&scanner, start, SCAN_OVER_LIMIT, "a JSON value of over 2 GiB");
  if (scanner.status == SCAN_OK)
    template_offer(doc);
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
    scan_stop(&scanner, rest, SCAN_INVALID, "more text follows the JSON value");
  return scanner.status;
}

void json_doc_free(JsonDoc *doc) {
  free(doc->nodes);
  free(doc->template);
  *doc = (JsonDoc){0};
}
