/* The patterns of a schema, matched at a cost that is counted.
 *
 * base/pattern.h is for patterns that we trust. PCRE2's match limit, on which it relies, starts
 * afresh at each position in the text and does not count the characters that a loop passes, so
 * "[a-z]*[0-9]" takes quadratic time within it. Here a callout counts both. */
#pragma once

#include "base/str.h"

/* Immutable once compiled, so threads may share one. */
typedef struct Regex Regex;

/* The working memory of a search. Each thread needs its own. */
typedef struct RegexMatcher RegexMatcher;

typedef enum {
  REGEX_NO_MATCH,
  REGEX_MATCH,
  REGEX_UNDECIDED, /* PCRE2 cannot read the pattern as ECMA-262 does, or the text is not Unicode */
  REGEX_OUT_OF_STEPS,
  REGEX_OUT_OF_MEMORY, /* past LIMIT_SCHEMA_BYTES of places to backtrack to */
} RegexOutcome;

/* NULL when `source` is no regular expression at all. */
Regex *regex_compile(Str source);
void regex_free(Regex *regex);
size_t regex_bytes(const Regex *regex);

RegexMatcher *regex_matcher_new(void);
void regex_matcher_free(RegexMatcher *matcher);

/* Searches `text`, and takes the cost off `*steps_left`. */
RegexOutcome regex_search(const Regex *regex, RegexMatcher *matcher, Str text, int64_t *steps_left);
