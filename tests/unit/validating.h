/* For the unit tests and the fuzzer of the JSON Schema validator. */
#pragma once

#include "schema/schema.h"
#include "json/compact.h"
#include "json/scan.h"

static inline void quote_plainly(__attribute__((unused)) void *context, Buf *out,
                                 const JsonNode *value) {
  json_add_compact(out, value);
}

static const SchemaQuoter plain_quoter = {quote_plainly};

static inline bool lies_within(const JsonNode *node, const JsonNode *root) {
  return node >= root && node < root + root->span;
}

/* After SCHEMA_INVALID: whether there are words, and a place in each of the two documents. */
static inline bool explains_within(Validator *validator, const JsonNode *schema,
                                   const JsonNode *value) {
  Buf words = {0};
  SchemaMismatch mismatch = schema_explain(validator, &plain_quoter, &words);
  bool has_words = words.size > 0;
  buf_free(&words);
  return has_words && lies_within(mismatch.value, value) && lies_within(mismatch.keyword, schema);
}
