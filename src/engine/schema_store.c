#include "engine/schema_store.h"

static void list_if_unused(SchemaStore *store, StoredSchema *stored) {
  if (stored->references || stored->is_listed_unused)
    return;
  stored->is_listed_unused = true;
  VEC_PUSH(&store->unused, stored);
}

StoredSchema *schema_store_add(SchemaStore *store, const JsonNode *document, size_t *bytes) {
  MapEntry *entry = map_obtain(&store->by_text, json_text(document), sizeof(StoredSchema));
  StoredSchema *stored = map_block(entry);
  if (stored->entry)
    return stored;

  JsonNode *nodes = mem_resize(NULL, document->span, sizeof *nodes);
  for (size_t i = 0; i < document->span; i++) {
    nodes[i] = document[i];
    nodes[i].text = entry->key + (document[i].text - document->text);
  }
  nodes->key_gap = nodes->key_size = 0;
  *stored = (StoredSchema){.entry = entry,
                           .document = nodes,
                           .bytes = sizeof *entry + sizeof *stored + json_clone_size(document)};
  *bytes += stored->bytes;
  list_if_unused(store, stored);
  return stored;
}

void schema_store_release(SchemaStore *store, StoredSchema *stored) {
  stored->references--;
  list_if_unused(store, stored);
}

const Schema *schema_store_compile(const SchemaHandle *handle, size_t *bytes) {
  StoredSchema *stored = handle->stored;
  Schema **compiled = &stored->compiled[handle->draft];
  if (!*compiled) {
    *compiled = schema_compile(stored->document, STR(""), handle->draft);
    size_t size = schema_bytes(*compiled);
    stored->bytes += size;
    *bytes += size;
  }
  return *compiled;
}

void schema_store_sweep(SchemaStore *store, size_t *bytes) {
  while (store->unused.count) {
    StoredSchema *stored = store->unused.items[--store->unused.count];
    stored->is_listed_unused = false;
    if (stored->references)
      continue;
    *bytes -= stored->bytes;
    for (size_t i = 0; i < COUNT_OF(stored->compiled); i++)
      schema_free(stored->compiled[i]);
    free(stored->document);
    map_remove(&store->by_text, stored->entry);
  }
}

void schema_store_free(SchemaStore *store) {
  map_free(&store->by_text);
  VEC_FREE(&store->unused);
}
