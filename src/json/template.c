#include "json/template.h"

#include "base/mem.h"
#include "json/token.h"

enum { MOST_NODES = 128, MOST_FIXED_BYTES = 4096 };

typedef struct {
  JsonNode node;
  Str lead;      /* the fixed text from the scalar or the opening bracket before */
  uint32_t tail; /* of a container: the bytes from the end of its last node to its own */
} TemplateStep;

typedef struct Template {
  size_t newlines;
  Str closing; /* the fixed text after the last node */
  TemplateStep steps[MOST_NODES];
  size_t container_count;
  uint8_t containers[MOST_NODES];
  size_t fixed_size;
  char fixed[MOST_FIXED_BYTES];
} Template;

static ALWAYS_INLINE const char *pass_fixed(const char *at, const char *end, Str fixed) {
  return str_starts_with(str_between(at, end), fixed) ? at + fixed.size : NULL;
}

bool template_scan(JsonDoc *doc, Str text) {
  const Template *template = doc->template;
  const char *at = text.data;
  const char *end = text.data + text.size;
  JsonDoc problems; /* the full scan will find them again */
  Scanner scanner = {.doc = &problems, .end = end};
  JsonNode *node = doc->nodes;
  const TemplateStep *after_last = template->steps + template->steps->node.span;
  for (const TemplateStep *step = template->steps; step < after_last; step++, node++) {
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
  if (scanner.status != SCAN_OK || !(doc->end = pass_fixed(at, end, template->closing)))
    return false;

  for (size_t i = 0; i < template->container_count; i++) {
    node = &doc->nodes[template->containers[i]];
    node->size = (uint32_t)(json_end(node + node->span - 1) - node->text) +
                 template->steps[template->containers[i]].tail;
  }
  doc->newlines += template->newlines;
  doc->misses = 0;
  return true;
}

static size_t fixed_size_of(const JsonNode *value) {
  size_t size = value->size;
  for (const JsonNode *node = value; node < value + value->span; node++)
    size -= json_is_container(node) ? 0 : node->size;
  return size;
}

static Str keep_fixed(Template *template, Str text) {
  char *copy = memcpy(template->fixed + template->fixed_size, text.data, text.size);
  template->fixed_size += text.size;
  return (Str){copy, text.size};
}

static void cut(Template *template, const JsonNode *value) {
  template->newlines = str_count_newlines(json_text(value));
  template->container_count = template->fixed_size = 0;
  const char *at = value->text;
  for (size_t i = 0; i < value->span; i++) {
    const JsonNode *node = &value[i];
    TemplateStep *step = &template->steps[i];
    *step = (TemplateStep){*node, keep_fixed(template, str_between(at, node->text)),
                           (uint32_t)(json_end(node) - json_end(node + node->span - 1))};
    at = json_is_container(node) ? node->text : json_end(node);
    if (json_is_container(node))
      template->containers[template->container_count++] = (uint8_t)i;
    else
      step->node.flags &= NODE_KEY_ESCAPED;
  }
  template->closing = keep_fixed(template, str_between(at, json_end(value)));
}

void template_offer(JsonDoc *doc) {
  const JsonNode *value = doc->nodes;
  if (++doc->misses < TEMPLATE_MISSES || !json_is_container(value) || doc->repeated ||
      value->span > MOST_NODES || fixed_size_of(value) > MOST_FIXED_BYTES)
    return;
  if (!doc->template)
    doc->template = MEM_NEW(Template);
  cut(doc->template, value);
  doc->misses = 0;
}
