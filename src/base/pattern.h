/* PCRE2 patterns over UTF-8 text that may be invalid in places. */
#pragma once

#include "base/failure.h"
#include "base/str.h"

/* Immutable once compiled, so threads may share one. */
typedef struct Pattern Pattern;

/* The working memory of a search. Each thread needs its own. */
typedef struct Matcher Matcher;

typedef enum { PATTERN_NO_MATCH, PATTERN_MATCH, PATTERN_PARTIAL, PATTERN_GAVE_UP } PatternOutcome;

/* NULL on a mistake, with PCRE2's description of it and its offset in `source`. `$` matches only
 * at the very end, not before a last newline. */
Pattern *pattern_compile(Str source, Failure *failure, size_t *mistake_offset);

/* The same for a pattern over bytes, which matches only at the offset where a search starts. */
Pattern *pattern_compile_anchored(Str source, Failure *failure, size_t *mistake_offset);

void pattern_free(Pattern *pattern);

Matcher *matcher_new(void);
void matcher_free(Matcher *matcher);

/* Searches `text` from `offset`, giving up at LIMIT_PATTERN_STEPS. `match` may be NULL. */
PatternOutcome pattern_search(const Pattern *pattern, Matcher *matcher, Str text, size_t offset,
                              Str *match);

/* The same for text that may continue. PATTERN_PARTIAL says that the outcome depends on the rest.
 */
PatternOutcome pattern_search_partial(const Pattern *pattern, Matcher *matcher, Str text,
                                      size_t offset, Str *match);
