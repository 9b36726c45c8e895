/* The JSON Schemas that packs have taken from frames. All that have the same text share one copy of
 * it and one compiled form, however many listings and connections repeat them. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "schema/schema.h"
#include "wire/item.h"

typedef struct {
  MapEntry *entry; /* its key is the text that the nodes point into */
  JsonNode *document;
  Schema *compiled[SCHEMA_DRAFT_UNSTATED + 1]; /* by default draft; each on first use */
  size_t references;                           /* from state */
  size_t bytes;
  bool is_listed_unused;
} StoredSchema;

/* What a VALUE_SCHEMA points to: one appearance of a schema in a trace. */
typedef struct SchemaHandle {
  StoredSchema *stored;
  SchemaDraft draft;
  Location location; /* of its first character if `is_in_source`, else of its frame */
  bool is_in_source;
  uint32_t origin; /* as Value.origin, while the frame at `location` is the current one */
} SchemaHandle;

/* A zeroed one is empty. Each `bytes` parameter is the count of memory to add to or take from. */
typedef struct {
  Map by_text; /* of StoredSchema */
  VEC(StoredSchema *) unused;
} SchemaStore;

/* What this gives lasts until the next sweep, and after that for as long as it has references. */
StoredSchema *schema_store_add(SchemaStore *store, const JsonNode *document, size_t *bytes);
void schema_store_release(SchemaStore *store, StoredSchema *stored);

const Schema *schema_store_compile(const SchemaHandle *handle, size_t *bytes);

/* Frees those without references. */
void schema_store_sweep(SchemaStore *store, size_t *bytes);

/* After a sweep has left it empty. */
void schema_store_free(SchemaStore *store);
