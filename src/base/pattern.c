#include "base/pattern.h"

#include <pcre2.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/limits.h"
#include "base/mem.h"

#define JIT_STACK_START ((size_t)32 * 1024)
#define JIT_STACK_MAX (64 * MIB)

struct Pattern {
  pcre2_code *code;
  atomic_bool is_ready; /* see make_ready */
  PCRE2_SPTR names;     /* for each named group: its number in two bytes, then its name */
  uint32_t name_count, name_size;
};

struct Matcher {
  pcre2_match_data *data;
  pcre2_match_context *context;
  pcre2_jit_stack *stack;
};

static PCRE2_SPTR bytes_of(Str text) {
  return (PCRE2_SPTR)(text.data ? text.data : "");
}

static Pattern *compile(Str source, uint32_t options, Failure *failure, size_t *mistake_offset) {
  int error;
  pcre2_code *code = pcre2_compile(bytes_of(source), source.size, options | PCRE2_DOLLAR_ENDONLY,
                                   &error, mistake_offset, NULL);
  if (!code) {
    PCRE2_UCHAR description[256];
    pcre2_get_error_message(error, description, sizeof description);
    fail(failure, "%s", (const char *)description);
    return NULL;
  }
  Pattern *pattern = MEM_NEW(Pattern);
  pattern->code = code;
  pcre2_pattern_info(code, PCRE2_INFO_NAMETABLE, (void *)&pattern->names);
  pcre2_pattern_info(code, PCRE2_INFO_NAMECOUNT, &pattern->name_count);
  pcre2_pattern_info(code, PCRE2_INFO_NAMEENTRYSIZE, &pattern->name_size);
  return pattern;
}

Pattern *pattern_compile(Str source, Failure *failure, size_t *mistake_offset) {
  return compile(source, PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, failure, mistake_offset);
}

Pattern *pattern_compile_anchored(Str source, Failure *failure, size_t *mistake_offset) {
  /* With its start optimised, each try would first look far ahead for a byte that it needs. */
  return compile(source, PCRE2_ANCHORED | PCRE2_NO_START_OPTIMIZE, failure, mistake_offset);
}

void pattern_free(Pattern *pattern) {
  if (pattern)
    pcre2_code_free(pattern->code);
  free(pattern);
}

Matcher *matcher_new(void) {
  Matcher *matcher = MEM_NEW(Matcher);
  matcher->data = pcre2_match_data_create(PATTERN_MOST_GROUPS + 1, NULL);
  matcher->context = pcre2_match_context_create(NULL);
  if (!matcher->data || !matcher->context)
    mem_exhausted();
  pcre2_set_match_limit(matcher->context, LIMIT_PATTERN_STEPS);
  matcher->stack = pcre2_jit_stack_create(JIT_STACK_START, JIT_STACK_MAX, NULL);
  pcre2_jit_stack_assign(matcher->context, NULL, matcher->stack);
  return matcher;
}

void matcher_free(Matcher *matcher) {
  if (!matcher)
    return;
  pcre2_jit_stack_free(matcher->stack);
  pcre2_match_context_free(matcher->context);
  pcre2_match_data_free(matcher->data);
  free(matcher);
}

/* Machine code takes several times as long to make as the pattern, and most patterns of a pack are
 * never tried. So it is made for the first search, which any other waits for. Where there is no
 * JIT, the interpreter gives the same answers. */
OUT_OF_LINE static void make_ready(Pattern *pattern) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lock);
  if (!pattern->is_ready)
    (void)pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE);
  pattern->is_ready = true;
  pthread_mutex_unlock(&lock);
}

static PatternOutcome search(const Pattern *pattern, Matcher *matcher, Str text, size_t offset,
                             uint32_t options, Str *match) {
  if (!pattern->is_ready)
    make_ready((Pattern *)pattern);
  PCRE2_SPTR subject = bytes_of(text);
  int result = pcre2_match(pattern->code, subject, text.size, offset, options, matcher->data,
                           matcher->context);
  if (result == PCRE2_ERROR_PARTIAL)
    return PATTERN_PARTIAL;
  if (result < 0)
    return result == PCRE2_ERROR_NOMATCH ? PATTERN_NO_MATCH : PATTERN_GAVE_UP;
  if (match) {
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(matcher->data);
    *match = (Str){(const char *)subject + ends[0], ends[1] - ends[0]};
  }
  return PATTERN_MATCH;
}

PatternOutcome pattern_search(const Pattern *pattern, Matcher *matcher, Str text, size_t offset,
                              Str *match) {
  return search(pattern, matcher, text, offset, 0, match);
}

PatternOutcome pattern_search_partial(const Pattern *pattern, Matcher *matcher, Str text,
                                      size_t offset, Str *match) {
  return search(pattern, matcher, text, offset, PCRE2_PARTIAL_HARD, match);
}

const char *pattern_group_name(const Pattern *pattern, size_t index) {
  return index < pattern->name_count ? (const char *)pattern->names + index * pattern->name_size + 2
                                     : NULL;
}

Str pattern_group_text(const Pattern *pattern, Matcher *matcher, Str text, size_t index) {
  PCRE2_SPTR entry = pattern->names + index * pattern->name_size;
  size_t number = (size_t)entry[0] << 8 | entry[1];
  const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(matcher->data);
  if (number > PATTERN_MOST_GROUPS || ends[2 * number] == PCRE2_UNSET)
    return (Str){0};
  return (Str){(const char *)bytes_of(text) + ends[2 * number],
               ends[2 * number + 1] - ends[2 * number]};
}
