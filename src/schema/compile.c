/* Runs the stages of compiling, and keeps the outcome. See compiler.h. */
#include "base/limits.h"
#include "schema/compiler.h"
#include "schema/members.h"
#include "schema/tags.h"

void compiler_note_problem(Compiler *compiler, SchemaStatus status, const JsonNode *node,
                           const char *problem, Quotation quotation) {
  Schema *schema = compiler->schema;
  /* A fault is one wherever it is. The rest matter only where validation can get to. */
  if (status <= schema->status || (status != SCHEMA_FAULTY && !compiler->is_reached))
    return;
  schema->status = status;
  schema->problem = arena_str(&schema->arena, str_from(problem)).data;
  schema->problem_node = node;
  schema->quotation = quotation;
}

void compiler_reject(Compiler *compiler, SchemaStatus status, const JsonNode *node,
                     const char *problem) {
  compiler_note_problem(compiler, status, node, problem, QUOTE_VALUE);
}

void compiler_meet_limit(Compiler *compiler, const JsonNode *node, const char *problem) {
  compiler_note_problem(compiler, SCHEMA_TOO_COMPLEX, node, problem, QUOTE_NOTHING);
}

Map *compiler_new_map(Compiler *compiler) {
  Map *map = ARENA_NEW(&compiler->schema->arena, Map);
  VEC_PUSH(&compiler->schema->maps, map);
  return map;
}

Subschema *compiler_enqueue(Compiler *compiler, Subschema *subschema) {
  if (subschema && subschema->progress == SUBSCHEMA_INDEXED) {
    subschema->progress = SUBSCHEMA_QUEUED;
    VEC_PUSH(&compiler->queue, subschema);
  }
  return subschema;
}

/* Builds the queue from `start` on, with all that is added to it meanwhile. */
static void build_queue(Compiler *compiler, size_t start) {
  for (size_t i = start; i < compiler->queue.count && compiler->schema->status != SCHEMA_FAULTY;
       i++) {
    checks_build(compiler, compiler->queue.items[i]);
    /* A `$dynamicRef` may lead to any `$dynamicAnchor`. */
    while (compiler->schema->has_dynamic_references && compiler->dynamic_targets.count)
      compiler_enqueue(compiler,
                       compiler->dynamic_targets.items[--compiler->dynamic_targets.count]);
  }
}

/* Searches depth first along the keywords that apply a subschema to the same value. A circle of
 * those would never end. `reference` is the last `$ref` that was followed. */
static void find_circle(Compiler *compiler, Subschema *subschema, const JsonNode *reference,
                        size_t depth) {
  if (!subschema || subschema->progress == SUBSCHEMA_ACYCLIC)
    return;
  if (subschema->progress == SUBSCHEMA_ON_PATH) {
    compiler_reject(compiler, SCHEMA_FAULTY, reference,
                    "a reference leads back to itself without going into the value:");
    return;
  }
  if (depth++ == LIMIT_SCHEMA_DEPTH) {
    compiler_meet_limit(compiler, subschema->node,
                        "references are over the limit of 5,000 nested subschemas");
    return;
  }
  subschema->progress = SUBSCHEMA_ON_PATH;
  for (const Check *check = subschema->checks; check; check = check->next) {
    if (check->keyword == KEYWORD_REF) {
      find_circle(compiler, check->reference.target, check->node, depth);
    } else if (check->keyword == KEYWORD_NOT) {
      find_circle(compiler, check->subschema, reference, depth);
    } else if (check->keyword == KEYWORD_DEPENDENCIES) {
      find_circle(compiler, check->dependency.subschema, reference, depth);
    } else if (check->keyword == KEYWORD_IF) {
      find_circle(compiler, check->condition.test, reference, depth);
      find_circle(compiler, check->condition.then, reference, depth);
      find_circle(compiler, check->condition.otherwise, reference, depth);
    } else if (check->keyword >= KEYWORD_ALL_OF && check->keyword <= KEYWORD_ONE_OF) {
      for (size_t i = 0; i < check->branches.count; i++)
        find_circle(compiler, check->branches.items[i], reference, depth);
    }
  }
  subschema->progress = SUBSCHEMA_ACYCLIC;
}

static void find_tags(Compiler *compiler) {
  VEC_EACH (subschema, &compiler->queue)
    for (Check *check = (*subschema)->checks; check; check = check->next)
      if (check_is_union(check))
        check->tags = tags_find(&compiler->schema->arena, &check->branches);
}

/* Builds the subschemas that nothing refers to, only to find their faults. */
static void build_unreached(Compiler *compiler) {
  size_t start = compiler->queue.count;
  compiler->is_reached = false;
  for (size_t i = 0; i < compiler->document->span; i++)
    compiler_enqueue(compiler, compiler->by_node[i]);
  build_queue(compiler, start);
}

static void run_stages(Compiler *compiler, Str fragment, Dialect dialect) {
  Schema *schema = compiler->schema;
  const Subschema *root = references_index(compiler, dialect);
  schema->entry = compiler_enqueue(compiler, references_find(compiler, root->resource, fragment));
  if (!schema->entry) {
    compiler_note_problem(compiler, SCHEMA_FAULTY, NULL, "the fragment points at no schema",
                          QUOTE_NOTHING);
    return;
  }
  if (!is_schema(schema->entry->node))
    compiler_reject(compiler, SCHEMA_FAULTY, schema->entry->node,
                    "a schema must be an object or a boolean, not");
  build_queue(compiler, 0);
  if (schema->status != SCHEMA_FAULTY)
    VEC_EACH (subschema, &compiler->queue)
      find_circle(compiler, *subschema, (*subschema)->node, 0);
  if (schema->status == SCHEMA_USABLE)
    find_tags(compiler);
  if (schema->entry == root)
    build_unreached(compiler);
}

static Schema *compile_as(const JsonNode *document, Str fragment, Dialect dialect,
                          bool is_draft_unstated) {
  Compiler compiler = {.schema = MEM_NEW(Schema),
                       .document = document,
                       .is_draft_unstated = is_draft_unstated,
                       .is_reached = true,
                       .by_node = mem_zeroed(document->span, sizeof(Subschema *))};
  run_stages(&compiler, fragment, dialect);
  free(compiler.by_node);
  VEC_FREE(&compiler.queue);
  VEC_FREE(&compiler.dynamic_targets);
  map_free(&compiler.resources);
  map_free(&compiler.children);
  canonicalizer_free(&compiler.canonicalizer);
  arena_free(&compiler.scratch);
  return compiler.schema;
}

Schema *schema_compile(const JsonNode *document, Str fragment, SchemaDraft draft) {
  bool is_unstated = draft == SCHEMA_DRAFT_UNSTATED && !json_member(document, "$schema");
  Schema *schema = compile_as(document, fragment,
                              draft == SCHEMA_DRAFT_7 ? DIALECT_7 : DIALECT_2020, is_unstated);
  if (!is_unstated || schema->status != SCHEMA_FAULTY)
    return schema;
  schema_free(schema);
  return compile_as(document, fragment, DIALECT_7, is_unstated);
}

void schema_free(Schema *schema) {
  if (!schema)
    return;
  VEC_EACH (map, &schema->maps)
    map_free(*map);
  VEC_FREE(&schema->maps);
  for (MapEntry *entry = schema->regexes.oldest; entry; entry = entry->newer)
    regex_free(*(Regex **)map_block(entry));
  map_free(&schema->regexes);
  arena_free(&schema->arena);
  free(schema);
}

/* No block of these maps is larger than a Property. */
static size_t bytes_of_map(const Map *map) {
  size_t bytes = map->bucket_count * sizeof(MapEntry *);
  for (const MapEntry *entry = map->oldest; entry; entry = entry->newer)
    bytes += sizeof *entry + entry->key_size + sizeof(Property);
  return bytes;
}

size_t schema_bytes(const Schema *schema) {
  size_t bytes = sizeof *schema + schema->arena.held + schema->maps.capacity * sizeof(Map *) +
                 schema->regex_bytes + bytes_of_map(&schema->regexes);
  VEC_EACH (map, &schema->maps)
    bytes += bytes_of_map(*map);
  return bytes;
}

SchemaStatus schema_status(const Schema *schema) {
  return schema->status;
}

const JsonNode *schema_explain_status(const Schema *schema, const SchemaQuoter *quoter, Buf *out) {
  buf_add(out, str_from(schema->problem));
  const JsonNode *node = schema->problem_node;
  if (schema->quotation == QUOTE_NOTHING)
    return node;
  buf_add_char(out, ' ');
  JsonNode name = schema->quotation == QUOTE_NAME ? member_name(node) : (JsonNode){0};
  quoter->add(quoter->context, out, schema->quotation == QUOTE_NAME ? &name : node);
  return node;
}
