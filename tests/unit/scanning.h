/* For the unit tests and the fuzzer: a template must never change the outcome of a scan. */
#pragma once

#include "json/template.h"

/* Leaves `doc` with templates of `text` or of objects in it, where they can be made. */
static inline void scan_often(JsonDoc *doc, Str text) {
  for (int i = 0; i < 2 * TEMPLATE_MISSES; i++)
    json_scan_first(doc, text);
}

static inline bool nodes_agree(const JsonNode *a, const JsonNode *b) {
  return a->text == b->text && a->size == b->size && a->span == b->span &&
         a->key_gap == b->key_gap && a->key_size == b->key_size && a->key_hash == b->key_hash &&
         a->depth == b->depth && a->type == b->type && a->flags == b->flags && a->count == b->count;
}

static inline bool scans_like_a_new_doc(JsonDoc *doc, Str text) {
  JsonDoc fresh = {0};
  bool agrees = json_scan_first(doc, text) == json_scan_first(&fresh, text) &&
                doc->end == fresh.end && doc->newlines == fresh.newlines &&
                doc->problem == fresh.problem && doc->problem_at == fresh.problem_at &&
                !doc->repeated == !fresh.repeated;
  for (size_t i = 0; agrees && fresh.end && i < fresh.nodes->span; i++)
    agrees = nodes_agree(&doc->nodes[i], &fresh.nodes[i]);
  json_doc_free(&fresh);
  return agrees;
}
