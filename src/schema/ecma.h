/* Rewrites an ECMA-262 regular expression, read with the `u` flag, in the syntax of PCRE2. The two
 * look alike but differ in ".", "\s", "\v", "\u", "[]", "[^]" and the names of Unicode properties.
 * The harmless liberties that JavaScript allows without the flag, such as "\-", are accepted too.
 *
 * The result has a callout, "(?C)", wherever a match can backtrack to: at the start of each
 * alternative, and after each quantifier that leaves a choice. See regex.h for why. */
#pragma once

#include "base/buf.h"

typedef enum {
  ECMA_OK,
  ECMA_FOREIGN, /* in the syntax of another language, such as "(?i)", "\Z" or "[[:alpha:]]" */
  ECMA_BROKEN,  /* no regular expression in any: "(a", "[z-a]", "*.txt" */
} EcmaStatus;

typedef struct {
  Buf pattern;
  size_t least_repeats; /* the sum of the quantifiers' lower bounds */
} EcmaTranslation;

/* `translation` starts zeroed. The caller frees its pattern, whatever the status. */
EcmaStatus ecma_translate(Str source, EcmaTranslation *translation);
