/* The input is a JSON Schema, followed by values. The validator must stay within its limits,
 * explain each failure, and give the opposite verdict for the schema under a `not`. */
#include "../unit/validating.h"
#include "fuzz.h"

static const JsonNode *scan_next(JsonDoc *doc, Str *rest) {
  if (json_scan_first(doc, *rest) > SCAN_BAD_UTF8)
    return NULL;
  *rest = str_between(doc->end, rest->data + rest->size);
  return doc->nodes;
}

static void check_status(const Schema *schema, const JsonNode *document) {
  if (schema_status(schema) == SCHEMA_USABLE)
    return;
  Buf words = {0};
  REQUIRE(lies_within(schema_explain_status(schema, &plain_quoter, &words), document));
  buf_free(&words);
}

static void check_values(const Schema *schema, const Schema *opposite, const JsonNode *document,
                         Str rest) {
  Validator *validator = validator_new();
  JsonDoc doc = {0};
  for (const JsonNode *value; (value = scan_next(&doc, &rest));) {
    SchemaVerdict verdict = schema_validate(validator, schema, value);
    if (verdict == SCHEMA_INVALID)
      REQUIRE(explains_within(validator, document, value));
    if (verdict == SCHEMA_OVER_LIMIT) {
      REQUIRE(validator_limit_met(validator));
      break;
    }
    if (opposite && verdict != SCHEMA_UNDECIDED)
      REQUIRE(schema_validate(validator, opposite, value) != verdict);
  }
  json_doc_free(&doc);
  validator_free(validator);
}

static void fuzz(Str input) {
  JsonDoc doc = {0};
  const JsonNode *document = scan_next(&doc, &input);
  if (!document) {
    json_doc_free(&doc);
    return;
  }
  /* The `$id` keeps the schema's references relative to itself. Draft 7 would ignore it. */
  Buf negated = {0};
  JsonDoc negated_doc = {0};
  buf_add(&negated, STR("{\"not\":{\"$id\":\"schema://unnamed/inner\","));
  buf_add(&negated, str_after(json_text(document), 1));
  buf_add_char(&negated, '}');
  bool can_negate = !json_member(document, "$schema") && !json_member(document, "$id") &&
                    json_scan(&negated_doc, buf_str(&negated)) == SCAN_OK;

  for (SchemaDraft draft = SCHEMA_DRAFT_2020; draft <= SCHEMA_DRAFT_7; draft++) {
    Schema *schema = schema_compile(document, STR(""), draft);
    Schema *opposite = can_negate && draft == SCHEMA_DRAFT_2020
                           ? schema_compile(negated_doc.nodes, STR(""), draft)
                           : NULL;
    check_status(schema, document);
    check_values(schema, opposite, document, input);
    schema_free(opposite);
    schema_free(schema);
  }
  json_doc_free(&negated_doc);
  buf_free(&negated);
  json_doc_free(&doc);
}
