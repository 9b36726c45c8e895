#include "schema/regex.h"

#include <pcre2.h>
#include <stdlib.h>

#include "base/limits.h"
#include "base/mem.h"
#include "base/utf8.h"
#include "schema/ecma.h"

#define JIT_STACK_START ((size_t)32 * 1024)

/* Passing this many characters counts as one step. */
enum { CHARACTERS_PER_STEP = 8 };

/* PCRE2 could not compile a longer one, and its translation may be a hundred times the size. */
enum { LONGEST_SOURCE = 1 << 16 };

struct Regex {
  pcre2_code *code; /* NULL when the pattern cannot be decided */
  size_t stretch;   /* the most characters that a failed try can pass between two callouts */
  bool has_back_references;
};

struct RegexMatcher {
  pcre2_match_data *data;
  pcre2_match_context *context;
  pcre2_jit_stack *stack;
  int64_t characters_left;
  size_t stretch;
  size_t position; /* in the text, at the last callout */
};

Regex *regex_compile(Str source) {
  EcmaTranslation translation = {0};
  EcmaStatus status =
      source.size > LONGEST_SOURCE ? ECMA_FOREIGN : ecma_translate(source, &translation);
  Regex *regex = status == ECMA_BROKEN ? NULL : MEM_NEW(Regex);
  if (status == ECMA_OK) {
    int error;
    size_t offset;
    regex->code = pcre2_compile((PCRE2_SPTR)translation.pattern.data, translation.pattern.size,
                                PCRE2_UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_MATCH_UNSET_BACKREF,
                                &error, &offset, NULL);
    regex->stretch = source.size + translation.least_repeats;
  }
  if (regex && regex->code) {
    uint32_t last_reference = 0;
    pcre2_pattern_info(regex->code, PCRE2_INFO_BACKREFMAX, &last_reference);
    regex->has_back_references = last_reference > 0;
    /* Where there is no JIT, the interpreter gives the same answers. */
    (void)pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE);
  }
  buf_free(&translation.pattern);
  return regex;
}

void regex_free(Regex *regex) {
  if (regex)
    pcre2_code_free(regex->code);
  free(regex);
}

size_t regex_bytes(const Regex *regex) {
  size_t code_size = 0;
  size_t jit_size = 0;
  if (regex->code) {
    pcre2_pattern_info(regex->code, PCRE2_INFO_SIZE, &code_size);
    pcre2_pattern_info(regex->code, PCRE2_INFO_JITSIZE, &jit_size);
  }
  return sizeof *regex + code_size + jit_size;
}

static int count_work(pcre2_callout_block *callout, void *context) {
  RegexMatcher *matcher = context;
  size_t position = callout->current_position;
  size_t moved = MAX_OF(position, matcher->position) - MIN_OF(position, matcher->position);
  matcher->position = position;
  matcher->characters_left -= (int64_t)(CHARACTERS_PER_STEP + matcher->stretch + moved);
  return matcher->characters_left < 0 ? PCRE2_ERROR_CALLOUT : 0;
}

RegexMatcher *regex_matcher_new(void) {
  RegexMatcher *matcher = MEM_NEW(RegexMatcher);
  matcher->data = pcre2_match_data_create(1, NULL);
  matcher->context = pcre2_match_context_create(NULL);
  if (!matcher->data || !matcher->context)
    mem_exhausted();
  pcre2_set_callout(matcher->context, count_work, matcher);
  pcre2_set_match_limit(matcher->context, UINT32_MAX);
  pcre2_set_heap_limit(matcher->context, LIMIT_SCHEMA_BYTES / 1024);
  matcher->stack = pcre2_jit_stack_create(JIT_STACK_START, LIMIT_SCHEMA_BYTES, NULL);
  pcre2_jit_stack_assign(matcher->context, NULL, matcher->stack);
  return matcher;
}

void regex_matcher_free(RegexMatcher *matcher) {
  if (!matcher)
    return;
  pcre2_jit_stack_free(matcher->stack);
  pcre2_match_context_free(matcher->context);
  pcre2_match_data_free(matcher->data);
  free(matcher);
}

RegexOutcome regex_search(const Regex *regex, RegexMatcher *matcher, Str text,
                          int64_t *steps_left) {
  *steps_left -= (int64_t)(text.size / CHARACTERS_PER_STEP);
  /* JavaScript would take a lone surrogate as a character, which PCRE2 cannot. */
  if (!regex->code || utf8_valid_size(text) < text.size)
    return REGEX_UNDECIDED;

  /* Nearly all tries fail within a character or two, so the worst case is charged at a discount. */
  size_t worst_case = regex->has_back_references ? text.size : MIN_OF(regex->stretch, text.size);
  matcher->stretch = worst_case / CHARACTERS_PER_STEP;
  matcher->position = 0;
  matcher->characters_left = *steps_left * CHARACTERS_PER_STEP;
  int result = pcre2_match(regex->code, (PCRE2_SPTR)(text.data ? text.data : ""), text.size, 0,
                           PCRE2_NO_UTF_CHECK, matcher->data, matcher->context);
  *steps_left = matcher->characters_left / CHARACTERS_PER_STEP;
  if (result >= 0 || result == PCRE2_ERROR_NOMATCH)
    return result >= 0 ? REGEX_MATCH : REGEX_NO_MATCH;
  return result == PCRE2_ERROR_CALLOUT || result == PCRE2_ERROR_MATCHLIMIT ? REGEX_OUT_OF_STEPS
                                                                           : REGEX_OUT_OF_MEMORY;
}
