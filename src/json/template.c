#include "json/template.h"

#include <stdlib.h>

#include "base/mem.h"

enum {
  MOST_FIXED_BYTES = 4096, /* of one template */
  MOST_ALTERNATIVES = 16,  /* to one step, since they are tried in turn */
  MOST_REFUSED = 256,
  MOST_HELD = 256 * 1024,
  HEAD_SIZE = 2 * BLOCK_SIZE,
};

/* Where a bracket is: in the fixed text of which step, and how far into that. */
typedef struct {
  uint16_t step, offset;
} BracketPlace;

typedef struct {
  JsonNode node;
  uint32_t index;
  BracketPlace start, end;
} TemplateContainer;

/* Some fixed text, and then a scalar or the end of the object. */
typedef struct TemplateStep {
  struct TemplateStep *alternative; /* to try when the text does not fit */
  struct TemplateStep *next;        /* NULL at the end */
  union {
    struct {
      JsonNode scalar;
      size_t index;
    };
    /* Only at the end is it known what the containers hold. */
    struct {
      const TemplateContainer *containers, *containers_end;
      size_t newlines;
    };
  };
  uint32_t head_mask; /* one bit for each of the first HEAD_SIZE bytes that `fixed` has */
  uint32_t size;
  char fixed[]; /* padded to HEAD_SIZE */
} TemplateStep;

struct Templates {
  TemplateStep *first;
  Arena arena;
  size_t refused; /* templates that would have had too many alternatives */
};

/* ---- Scanning. */

static ALWAYS_INLINE bool fits(const Scanner *scanner, const TemplateStep *step, const char *at) {
  if (LIKELY(at < scanner->roomy_end)) {
    uint32_t same = block_mask(block_at(at) == block_at(step->fixed)) |
                    block_mask(block_at(at + BLOCK_SIZE) == block_at(step->fixed + BLOCK_SIZE))
                        << BLOCK_SIZE;
    if (~same & step->head_mask)
      return false;
    if (LIKELY(step->size <= HEAD_SIZE))
      return true;
  }
  return str_starts_with(str_between(at, scanner->end), (Str){step->fixed, step->size});
}

/* `starts` has the start of each step's fixed text. */
static ALWAYS_INLINE void add_containers(const TemplateStep *last, const char *const *starts,
                                         JsonNode *nodes) {
  for (const TemplateContainer *each = last->containers; each < last->containers_end; each++) {
    const char *start = starts[each->start.step] + each->start.offset;
    const char *end = starts[each->end.step] + each->end.offset;
    JsonNode *node = &nodes[each->index];
    *node = each->node;
    node->text = start;
    node->size = (uint32_t)(end - start);
  }
}

bool template_scan(Scanner *scanner, const char *at, JsonNode *nodes) {
  const Templates *templates = scanner->doc->templates;
  JsonDoc problems; /* the full scan will find them again */
  Scanner trial = {.doc = &problems, .end = scanner->end, .roomy_end = scanner->roomy_end};
  const char *starts[TEMPLATE_NODES];
  const char **start = starts;
  for (const TemplateStep *step = templates ? templates->first : NULL; step;) {
    if (!fits(&trial, step, at)) {
      step = step->alternative;
      continue;
    }
    *start = at;
    const char *text = at + step->size;
    if (!step->next) {
      add_containers(step, starts, nodes);
      scanner->doc->newlines += step->newlines;
      scanner->spaces += nodes->flags & NODE_SPACED;
      return true;
    }
    JsonNode *node = &nodes[step->index];
    *node = step->scalar;
    node->text = text;
    const char *end = scan_scalar(&trial, text, node);
    if (UNLIKELY(trial.status != SCAN_OK)) {
      step = step->alternative; /* which may have a container here */
      trial.status = SCAN_OK;
      continue;
    }
    node->size = (uint32_t)(end - text);
    at = end;
    start++;
    step = step->next;
  }
  scanner->compared = at;
  return false;
}

/* ---- Making templates. */

/* An object, divided at its scalars. */
typedef struct {
  const JsonNode *object;
  size_t count; /* of steps */
  Str fixed[TEMPLATE_NODES];
  const JsonNode *scalars[TEMPLATE_NODES]; /* NULL for the last step */
  size_t fixed_size;
} Division;

static void divide(const JsonNode *object, Division *division) {
  division->object = object;
  division->count = 0;
  division->fixed_size = object->size;
  const char *at = object->text;
  for (const JsonNode *node = object; node < object + object->span; node++) {
    if (json_is_container(node))
      continue;
    division->scalars[division->count] = node;
    division->fixed[division->count++] = str_between(at, node->text);
    division->fixed_size -= node->size;
    at = json_end(node);
  }
  division->scalars[division->count] = NULL;
  division->fixed[division->count++] = str_between(at, json_end(object));
}

static BracketPlace place_of(const Division *division, const char *at) {
  uint16_t step = 0;
  while (step + 1U < division->count &&
         at > division->fixed[step].data + division->fixed[step].size)
    step++;
  return (BracketPlace){step, (uint16_t)(at - division->fixed[step].data)};
}

static void keep_containers(Arena *arena, const Division *division, TemplateStep *last) {
  const JsonNode *object = division->object;
  size_t count = object->span - (division->count - 1);
  TemplateContainer *container = arena_alloc(arena, count * sizeof *container);
  last->containers = container;
  last->containers_end = container + count;
  for (uint32_t i = 0; i < object->span; i++)
    if (json_is_container(&object[i]))
      *container++ = (TemplateContainer){object[i], i, place_of(division, object[i].text),
                                         place_of(division, json_end(&object[i]))};
  for (size_t i = 0; i < division->count; i++)
    last->newlines += str_count_newlines(division->fixed[i]);
}

static TemplateStep *step_new(Arena *arena, const Division *division, size_t i) {
  Str fixed = division->fixed[i];
  TemplateStep *step = arena_zeroed(arena, sizeof *step + MAX_OF(fixed.size, (size_t)HEAD_SIZE));
  memcpy(step->fixed, fixed.data, fixed.size);
  step->size = (uint32_t)fixed.size;
  step->head_mask = fixed.size < HEAD_SIZE ? (1U << fixed.size) - 1 : UINT32_MAX;
  const JsonNode *scalar = division->scalars[i];
  if (scalar) {
    step->scalar = *scalar;
    step->scalar.flags &= NODE_KEY_ESCAPED;
    step->index = (size_t)(scalar - division->object);
  } else {
    keep_containers(arena, division, step);
  }
  return step;
}

/* Follows the steps that are there already, and adds the others. */
static bool add_template(Templates *templates, const Division *division) {
  TemplateStep **link = &templates->first;
  for (size_t i = 0; i < division->count; i++, link = &(*link)->next) {
    size_t passed = 0;
    for (; *link && !str_equal((Str){(*link)->fixed, (*link)->size}, division->fixed[i]); passed++)
      link = &(*link)->alternative;
    if (passed > MOST_ALTERNATIVES)
      return false;
    if (!*link)
      *link = step_new(&templates->arena, division, i);
  }
  return true;
}

void template_offer(JsonDoc *doc, const JsonNode *object) {
  if (object->span > TEMPLATE_NODES || ++doc->misses % TEMPLATE_MISSES)
    return;
  Division division;
  divide(object, &division);
  if (division.fixed_size > MOST_FIXED_BYTES)
    return;
  if (!doc->templates)
    doc->templates = MEM_NEW(Templates);
  Templates *templates = doc->templates;
  /* Starting afresh makes room for what is common now. */
  if (templates->arena.held > MOST_HELD || templates->refused > MOST_REFUSED) {
    arena_free(&templates->arena);
    *templates = (Templates){0};
  }
  templates->refused += !add_template(templates, &division);
}

void templates_free(Templates *templates) {
  if (templates)
    arena_free(&templates->arena);
  free(templates);
}
