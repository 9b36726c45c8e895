/* Finds and masks credentials of well-known shapes, by the patterns in rules/secrets/patterns.tsv.
 * Any thread may call these. The patterns are compiled on first use. */
#pragma once

#include "base/str.h"

typedef struct {
  Str text;         /* within the text that was searched */
  const char *kind; /* for a person, such as "GitHub token" */
} Secret;

/* The first secret at or after `offset` that is no placeholder. `text` may be plain, or JSON as
 * written, with its escapes. */
bool secret_find(Str text, size_t offset, Secret *secret);

/* Whether `text` only stands for a secret: test-token, <redacted>, {{token}}, one of our masks. */
bool secret_is_placeholder(Str text);

/* Overwrites one secret with a mask of as many bytes: REDACTEDxxxx and a short digest. Equal
 * secrets get equal masks, however they are escaped, and a mask stays as it is. */
void secret_mask(char *secret, size_t size);
bool secret_is_mask(Str text);

/* Masks all that secret_find finds. JSON stays valid, and its strings keep their decoded size. */
void secrets_mask_all(char *text, size_t size);

/* A private key is the one secret that spans lines, so its lines must be masked together. */
bool secret_line_opens_key(Str line);
bool secret_line_closes_key(Str line);
