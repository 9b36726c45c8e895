/* Hashes a message's values so that two recordings of the same thing agree. Ids, clocks, counters
 * and secrets are left out, and so are the order of members, the order of named elements, and how
 * a string or a number is spelled. */
#pragma once

#include "base/map.h"
#include "engine/describe.h"
#include "schema/canonical.h"

typedef enum {
  ROLE_PLAIN,
  ROLE_ID,    /* or a secret: only its presence counts */
  ROLE_COUNT, /* a clock or a counter, or a list of them. In a list not even its presence counts */
  ROLE_WORDS, /* the text that a piece adds to its stream */
} Role;

typedef struct {
  uint64_t hash;
  uint64_t form; /* the same, but leaving out all digits too */
  Role role;
  const JsonNode *name; /* of an element that the pack names */
} ValueDigest;

/* A zeroed one is ready. */
typedef struct {
  Map long_ids; /* those that can be known wherever a text mentions them */
  Canonicalizer canonicalizer;
  Buf text;
} Digester;

/* One for each node of `message`, held by `arena`. */
ValueDigest *digest_message(Digester *digester, const JsonNode *message, Description description,
                            Arena *arena);

/* The hash of a text, less the ids that it mentions. */
uint64_t digest_text(Digester *digester, Str text);

void digester_free(Digester *digester);
