/* One pass looks for the literal leads of the shapes, three bytes at a time. A pattern runs only
 * where its lead stands, and is compiled when that first happens, so most runs compile none. */
#include "secrets/secrets.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/buf.h"
#include "base/embedded.h"
#include "base/mem.h"
#include "base/pattern.h"

#define PATTERNS_PATH "rules/secrets/patterns.tsv"

enum { LEAD_BYTES = 3, SLOT_BITS = 15 };

typedef struct {
  const char *kind;
  Str source;
  _Atomic(Pattern *) compiled;
} Shape;

typedef struct Lead {
  Str text;
  Shape *shape;
  struct Lead *next; /* in the order of the file, which puts the more specific shape first */
} Lead;

static struct {
  bool may_lead[1 << SLOT_BITS]; /* by slot_of */
  Lead *by_first_byte[UINT8_MAX + 1];
  Lead *placeholders;
  Buf definitions;
  Arena arena;
  pthread_key_t matcher_key;
} shapes;

static pthread_once_t shapes_loaded = PTHREAD_ONCE_INIT;

static size_t slot_of(const char *lead) {
  uint16_t pair;
  memcpy(&pair, lead, sizeof pair);
  return (pair | (uint32_t)(unsigned char)lead[2] << 16) * 0x9E3779B1U >> (32 - SLOT_BITS);
}

/* Removes the text up to the next `separator` from `rest`, and returns it. */
static Str take_until(Str *rest, char separator) {
  const char *end = memchr(rest->data, separator, rest->size);
  Str taken = end ? str_between(rest->data, end) : *rest;
  *rest = str_after(*rest, taken.size + (end ? 1 : 0));
  return taken;
}

static void append_lead(Lead **list, Str text, Shape *shape) {
  while (*list)
    list = &(*list)->next;
  *list = ARENA_NEW(&shapes.arena, Lead);
  **list = (Lead){text, shape, NULL};
}

static void load_row(Str row) {
  Str kind = take_until(&row, '\t');
  Str leads = take_until(&row, '\t');
  if (str_is(kind, "define")) {
    buf_printf(&shapes.definitions, "(?<%.*s>%.*s)", STR_ARG(leads), STR_ARG(row));
    return;
  }
  Shape *shape = ARENA_NEW(&shapes.arena, Shape);
  shape->kind = arena_str(&shapes.arena, kind).data;
  shape->source = row;
  if (str_is(kind, "placeholder")) {
    append_lead(&shapes.placeholders, leads, shape);
    return;
  }
  while (leads.size) {
    Str lead = take_until(&leads, ' ');
    shapes.may_lead[slot_of(lead.data)] = true;
    append_lead(&shapes.by_first_byte[(unsigned char)lead.data[0]], lead, shape);
  }
}

static void release_matcher(void *matcher) {
  matcher_free(matcher);
}

static void load_shapes(void) {
  if (pthread_key_create(&shapes.matcher_key, release_matcher) != 0)
    mem_exhausted();
  for (Str rest = embedded_text(PATTERNS_PATH); rest.size;) {
    Str row = take_until(&rest, '\n');
    if (row.size && row.data[0] != '#')
      load_row(row);
  }
}

static Matcher *thread_matcher(void) {
  Matcher *matcher = pthread_getspecific(shapes.matcher_key);
  if (!matcher) {
    matcher = matcher_new();
    if (pthread_setspecific(shapes.matcher_key, matcher) != 0)
      mem_exhausted();
  }
  return matcher;
}

static Pattern *compile_shape(const Shape *shape) {
  Buf source = {0};
  buf_printf(&source, "(?:%.*s)(?(DEFINE)%.*s)", STR_ARG(shape->source),
             STR_ARG(shapes.definitions));
  Failure failure = {0};
  size_t offset;
  Pattern *pattern = pattern_compile_anchored(buf_str(&source), &failure, &offset);
  buf_free(&source);
  /* The tests compile every row, so only a lack of memory is left as a cause. */
  if (!pattern)
    mem_exhausted();
  return pattern;
}

/* Threads may race to compile. A lock would stay held by one that runs out of memory. */
static const Pattern *pattern_of(Shape *shape) {
  Pattern *known = atomic_load(&shape->compiled);
  if (known)
    return known;
  Pattern *fresh = compile_shape(shape);
  if (atomic_compare_exchange_strong(&shape->compiled, &known, fresh))
    return fresh;
  pattern_free(fresh);
  return known;
}

static bool shape_matches(Shape *shape, Str text, size_t offset, Str *match) {
  return pattern_search(pattern_of(shape), thread_matcher(), text, offset, match) == PATTERN_MATCH;
}

bool secret_is_placeholder(Str text) {
  pthread_once(&shapes_loaded, load_shapes);
  for (const Lead *lead = shapes.placeholders; lead; lead = lead->next)
    if (shape_matches(lead->shape, text, 0, NULL))
      return true;
  return secret_is_mask(text);
}

static bool is_alphanumeric(char c) {
  return char_is_digit(c) || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

/* Whether a backslash makes an escape of the character at `at`. */
static bool is_escaped(Str text, size_t at) {
  size_t start = at;
  while (start > 0 && text.data[start - 1] == '\\')
    start--;
  return (at - start) % 2 == 1 && strchr("bfnrtu", text.data[at]);
}

/* Whether `text` ends in \n, \u001b, %20 or a colour code, whose letters are part of no word. */
static bool ends_in_escape(Str text) {
  const char *end = text.data + text.size;
  if ((text.size >= 2 && end[-2] == '\\' && end[-1] != 'u') || (text.size >= 3 && end[-3] == '%'))
    return true;
  if (text.size >= 6 && end[-6] == '\\' && end[-5] == 'u')
    return true;
  if (end[-1] != 'm')
    return false;
  const char *code = end - 1;
  while (code > text.data && (char_is_digit(code[-1]) || code[-1] == ';'))
    code--;
  return code > text.data && code[-1] == '[';
}

static bool may_start_at(Str text, size_t at) {
  if (at == 0 || !is_alphanumeric(text.data[at]))
    return true;
  return is_alphanumeric(text.data[at - 1]) ? ends_in_escape((Str){text.data, at})
                                            : !is_escaped(text, at);
}

/* The first shape that matches at `at`, be it a placeholder or not. */
static bool match_at(Str text, size_t at, Secret *secret) {
  const Lead *lead = shapes.by_first_byte[(unsigned char)text.data[at]];
  for (; lead; lead = lead->next) {
    if (str_starts_with(str_after(text, at), lead->text) && may_start_at(text, at) &&
        shape_matches(lead->shape, text, at, &secret->text)) {
      secret->kind = lead->shape->kind;
      return true;
    }
  }
  return false;
}

/* The first place at or after `at` where a lead may stand, or the end of the text. */
static size_t next_candidate(Str text, size_t at) {
  for (; at + LEAD_BYTES <= text.size; at++)
    if (shapes.may_lead[slot_of(text.data + at)])
      return at;
  return text.size;
}

static size_t offset_after(Str text, const Secret *secret) {
  return (size_t)(secret->text.data - text.data) + secret->text.size;
}

bool secret_find(Str text, size_t offset, Secret *secret) {
  pthread_once(&shapes_loaded, load_shapes);
  for (size_t at = next_candidate(text, offset); at < text.size; at = next_candidate(text, at)) {
    if (!match_at(text, at, secret))
      at++;
    else if (secret_is_placeholder(secret->text))
      at = offset_after(text, secret);
    else
      return true;
  }
  return false;
}

void secrets_mask_all(char *text, size_t size) {
  Str whole = {text, size};
  Secret secret;
  for (size_t at = 0; secret_find(whole, at, &secret); at = offset_after(whole, &secret))
    secret_mask(text + (secret.text.data - text), secret.text.size);
}
