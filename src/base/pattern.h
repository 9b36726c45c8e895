/* PCRE2 patterns over UTF-8 text that may be invalid in places. */
#pragma once

#include "base/failure.h"
#include "base/str.h"

/* Threads may share one. */
typedef struct Pattern Pattern;

/* The working memory of a search. Each thread needs its own. */
typedef struct Matcher Matcher;

typedef enum { PATTERN_NO_MATCH, PATTERN_MATCH, PATTERN_PARTIAL, PATTERN_GAVE_UP } PatternOutcome;

enum { PATTERN_MOST_GROUPS = 31 };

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

/* Named groups are numbered from 0, in no useful order. NULL past the last. */
const char *pattern_group_name(const Pattern *pattern, size_t index);

/* What that group took in the search that has just matched `text`. Its data is NULL when the group
 * took no part, or lies past the first PATTERN_MOST_GROUPS of the pattern. */
Str pattern_group_text(const Pattern *pattern, Matcher *matcher, Str text, size_t index);
