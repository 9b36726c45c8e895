/* Finding and masking credentials.
 *
 * A secret is text of a well-known shape, such as a GitHub token. The shapes are data, in
 * rules/secrets/patterns.tsv, and patterns.h searches plain text for them. Text that only stands
 * for a secret, such as "test-token" or "${API_KEY}", is a placeholder and is left alone.
 *
 * The text that callers have is seldom plain. It is JSON as written, and its strings may hold JSON
 * again. So the escapes are decoded first, level by level (escapes.h), and what is found is traced
 * back to the caller's bytes. How a secret is escaped changes neither its verdict nor its mask.
 *
 * A mask overwrites a secret in place, one character for another of the same size and spelling.
 * JSON therefore stays valid, nodes that point into it stay true, and limits on size are judged as
 * before. A mask ends in a digest, so equal secrets still pair up after masking.
 *
 * A model may send a secret in many small pieces, of which none looks like one. stream.h searches
 * the pieces as one text, and says how to mask each.
 *
 * Any thread may call these functions. The patterns are compiled on first use. */
#pragma once

#include "base/str.h"
#include "base/vec.h"

typedef struct {
  size_t start, end; /* offsets in the text that was searched */
  const char *kind;  /* for a person, such as "GitHub token" */
} Secret;

typedef VEC(Secret) SecretList;

/* The secrets in `text` that are no placeholders, in order. The caller frees the list. */
SecretList secrets_find(Str text);

/* Whether secrets_find would find any. */
bool secrets_exist(Str text);

/* Whether `text` only stands for a secret: test-token, <redacted>, {{token}}, one of our masks. */
bool secret_is_placeholder(Str text);

/* Overwrites one secret, of any shape, with its mask. A mask stays as it is. */
void secret_mask(char *secret, size_t size);
bool secret_is_mask(Str text);

/* Masks all that secrets_find finds. */
void secrets_mask_all(char *text, size_t size);

/* A private key is the one secret that spans lines, so its lines must be masked together. */
bool secret_line_opens_key(Str line);
bool secret_line_closes_key(Str line);

/* Masks a text one line at a time. `*is_in_key` starts as false, and is kept from line to line. */
void secrets_mask_line(char *data, size_t size, bool *is_in_key);
