/* The rows of rules/secrets/patterns.tsv, applied to text whose escapes have been decoded. */
#pragma once

#include "secrets/secrets.h"

/* Appends the secrets at or after `offset`. The text before that only tells where a word starts.
 *
 * If `may_continue`, the search stops at the first place where more text could change its outcome,
 * and returns that offset for the next search to start at. Otherwise it returns the text's size. */
size_t patterns_search(Str text, size_t offset, bool may_continue, SecretList *found);

bool patterns_is_placeholder(Str text);

/* For the offset that a search returned: whether a whole prefix stands there, and the text from
 * there to its end could be the first part of a secret. */
bool patterns_is_unfinished_at(Str text, size_t at);
