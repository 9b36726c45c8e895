/* What the stages of schema_compile share.
 *
 * 1. references.c walks the document, makes an empty Subschema wherever a keyword expects one, and
 *    notes the identifiers and anchors.
 * 2. checks.c fills in the subschemas from a queue, starting at the entry. Following a reference
 *    only adds to the queue, so a long chain of them needs no stack.
 * 3. compile.c looks for references that go round in a circle, and for the tags of unions. */
#pragma once

#include "schema/canonical.h"
#include "schema/subschema.h"

typedef struct {
  Schema *schema;
  const JsonNode *document;
  bool is_draft_unstated;
  bool is_reached; /* whether validation can get to the subschema that is being built */

  Subschema **by_node; /* indexed by a node's offset in the document */
  VEC(Subschema *) queue;
  VEC(Subschema *) dynamic_targets;
  Map resources; /* of the Subschema * that is the root, by URI */
  Map children;  /* of const JsonNode *, by a container's address and a pointer's token */
  Canonicalizer canonicalizer;
  Arena scratch;
} Compiler;

/* Makes the schema unusable, unless it has a problem as bad already. */
void compiler_note_problem(Compiler *compiler, SchemaStatus status, const JsonNode *node,
                           const char *problem, Quotation quotation);

/* The same, where the value of `node` completes the words of `problem`. */
void compiler_reject(Compiler *compiler, SchemaStatus status, const JsonNode *node,
                     const char *problem);

/* The same, for a limit that is met at `node`. */
void compiler_meet_limit(Compiler *compiler, const JsonNode *node, const char *problem);

/* An empty map that the schema will free. */
Map *compiler_new_map(Compiler *compiler);

/* Sees to it that `subschema` gets built, and returns it. It may be NULL. */
Subschema *compiler_enqueue(Compiler *compiler, Subschema *subschema);

/* Stage 1. Returns the root. */
Subschema *references_index(Compiler *compiler, Dialect dialect);

/* The subschema at `node`, which lies in `parent`. NULL when `node` is NULL or is no schema. */
Subschema *references_subschema(Compiler *compiler, const Subschema *parent, const JsonNode *node);

/* What a URI fragment names within `resource`, or NULL. */
Subschema *references_find(Compiler *compiler, const Resource *resource, Str fragment);

/* The target of the `$ref` or `$dynamicRef` at `node`, which lies in `from`. NULL after rejecting
 * the schema. */
Subschema *references_resolve(Compiler *compiler, const Subschema *from, const JsonNode *node);

/* Stage 2, for one subschema. */
void checks_build(Compiler *compiler, Subschema *subschema);
