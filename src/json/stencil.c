#include "json/stencil.h"

#include <stdatomic.h>

#include "base/mem.h"
#include "json/token.h"

enum { MOST_NODES = 128, MOST_FIXED_BYTES = 4096 };

typedef struct {
  JsonNode node;
  Str lead;      /* the fixed text from the scalar or the opening bracket before */
  uint32_t tail; /* of a container: the bytes from the end of its last node to its own */
} Step;

typedef struct Stencil {
  uint64_t outline;
  size_t newlines;
  Str closing; /* the fixed text after the last node */
  Step steps[MOST_NODES];
  size_t container_count;
  uint8_t containers[MOST_NODES];
  size_t fixed_size;
  char fixed[MOST_FIXED_BYTES];
} Stencil;

static ALWAYS_INLINE const char *pass_fixed(const char *at, const char *end, Str fixed) {
  return str_starts_with(str_between(at, end), fixed) ? at + fixed.size : NULL;
}

bool stencil_scan(JsonDoc *doc, Str text) {
  const Stencil *stencil = doc->stencil;
  const char *at = text.data;
  const char *end = text.data + text.size;
  JsonDoc problems; /* the full scan will find them again */
  Scanner scanner = {.doc = &problems, .end = end};
  JsonNode *node = doc->nodes;
  const Step *after_last = stencil->steps + stencil->steps->node.span;
  for (const Step *step = stencil->steps; step < after_last; step++, node++) {
    if (!(at = pass_fixed(at, end, step->lead)))
      return false;
    *node = step->node;
    node->text = at;
    if (json_is_container(&step->node))
      continue;
    if (!(at = scan_scalar(&scanner, at, end - 1, node)))
      return false;
    node->size = (uint32_t)(at - node->text);
  }
  if (scanner.status != SCAN_OK || !(doc->end = pass_fixed(at, end, stencil->closing)))
    return false;

  for (size_t i = 0; i < stencil->container_count; i++) {
    node = &doc->nodes[stencil->containers[i]];
    node->size = (uint32_t)(json_end(node + node->span - 1) - node->text) +
                 stencil->steps[stencil->containers[i]].tail;
  }
  doc->newlines += stencil->newlines;
  doc->outline = stencil->outline;
  doc->misses = 0;
  return true;
}

static size_t fixed_size_of(const JsonNode *value) {
  size_t size = value->size;
  for (const JsonNode *node = value; node < value + value->span; node++)
    size -= json_is_container(node) ? 0 : node->size;
  return size;
}

static Str keep_fixed(Stencil *stencil, Str text) {
  char *copy = memcpy(stencil->fixed + stencil->fixed_size, text.data, text.size);
  stencil->fixed_size += text.size;
  return (Str){copy, text.size};
}

static void cut(Stencil *stencil, const JsonNode *value) {
  static atomic_uint_least64_t outlines = 1;
  stencil->outline = atomic_fetch_add(&outlines, MOST_NODES);
  stencil->newlines = str_count_newlines(json_text(value));
  stencil->container_count = stencil->fixed_size = 0;
  const char *at = value->text;
  for (size_t i = 0; i < value->span; i++) {
    const JsonNode *node = &value[i];
    Step *step = &stencil->steps[i];
    *step = (Step){*node, keep_fixed(stencil, str_between(at, node->text)),
                   (uint32_t)(json_end(node) - json_end(node + node->span - 1))};
    at = json_is_container(node) ? node->text : json_end(node);
    if (json_is_container(node))
      stencil->containers[stencil->container_count++] = (uint8_t)i;
    else
      step->node.flags &= NODE_KEY_ESCAPED;
  }
  stencil->closing = keep_fixed(stencil, str_between(at, json_end(value)));
}

void stencil_offer(JsonDoc *doc) {
  const JsonNode *value = doc->nodes;
  if (++doc->misses < STENCIL_MISSES || !json_is_container(value) || doc->repeated ||
      value->span > MOST_NODES || fixed_size_of(value) > MOST_FIXED_BYTES)
    return;
  if (!doc->stencil)
    doc->stencil = MEM_NEW(Stencil);
  cut(doc->stencil, value);
  doc->misses = 0;
}
