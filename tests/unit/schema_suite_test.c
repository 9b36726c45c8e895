/* The official JSON Schema test suite, where ../shared has it. */
#include <glob.h>
#include <stdlib.h>

#include "unit.h"

#include "base/io.h"
#include "base/mem.h"
#include "base/path.h"
#include "validating.h"

typedef struct {
  SchemaDraft draft;
  size_t passed, unsupported, failed;
} Tally;

/* The suite serves its other documents from this address, and some cases use a meta-schema. */
static bool is_remote(const JsonNode *document) {
  return str_find(json_text(document), STR("http://localhost:1234/")) ||
         str_find(json_text(document), STR("\"$ref\": \"http://json-schema.org/")) ||
         str_find(json_text(document), STR("\"$ref\": \"https://json-schema.org/"));
}

static void run_group(const JsonNode *group, const char *file, Tally *tally) {
  const JsonNode *document = json_member(group, "schema");
  Schema *schema = schema_compile(document, (Str){0}, tally->draft);
  bool is_excused = schema_status(schema) == SCHEMA_UNSUPPORTED && is_remote(document);
  Validator *validator = validator_new();
  const JsonNode *tests = json_member(group, "tests");
  JSON_EACH (test, tests) {
    const JsonNode *data = json_member(test, "data");
    SchemaVerdict verdict = schema_validate(validator, schema, data);
    bool is_valid = json_is(json_member(test, "valid"), NODE_TRUE);
    if (verdict == SCHEMA_INVALID)
      assert_true(explains_within(validator, document, data));
    if (is_excused && verdict == SCHEMA_UNDECIDED) {
      tally->unsupported++;
    } else if (verdict == (is_valid ? SCHEMA_VALID : SCHEMA_INVALID)) {
      tally->passed++;
    } else {
      tally->failed++;
      print_error("%s: %.*s: %.*s\n", file, STR_ARG(json_text(json_member(group, "description"))),
                  STR_ARG(json_text(json_member(test, "description"))));
    }
  }
  validator_free(validator);
  schema_free(schema);
}

static void run_files(const char *folder, const char *names, Tally *tally) {
  const char *source = getenv("MAGI_SOURCE");
  Buf text = {0};
  buf_printf(&text, "%s/../shared/data/json-schema-test-suite/%s/%s.json", source ? source : "..",
             folder, names);
  glob_t found;
  int status = glob(buf_cstr(&text), 0, NULL, &found);
  JsonDoc doc = {0};
  for (size_t i = 0; status == 0 && i < found.gl_pathc; i++) {
    Failure failure = {0};
    text.size = 0;
    assert_true(io_read_file(found.gl_pathv[i], &text, &failure));
    assert_int_equal(json_scan(&doc, buf_str(&text)), SCAN_OK);
    JSON_EACH (group, doc.nodes)
      run_group(group, path_name(found.gl_pathv[i]), tally);
  }
  json_doc_free(&doc);
  buf_free(&text);
  globfree(&found);
}

static void run_draft(const char *folder, SchemaDraft draft, size_t most_unsupported) {
  Tally tally = {draft};
  run_files(folder, "*", &tally);
  if (tally.passed + tally.failed == 0)
    skip();
  print_message("%s: %zu required cases pass, and %zu need another document\n", folder,
                tally.passed, tally.unsupported);
  assert_in_range(tally.unsupported, 0, most_unsupported);

  static const char *const optional[] = {"optional/anchor",         "optional/bignum",
                                         "optional/dynamicRef",     "optional/*-regex",
                                         "optional/float-overflow", "optional/id",
                                         "optional/no-schema",      "optional/*nknownKeyword"};
  for (size_t i = 0; i < COUNT_OF(optional); i++)
    run_files(folder, optional[i], &tally);
  assert_int_equal(tally.failed, 0);
}

TEST(draft_2020_12) {
  run_draft("draft2020-12", SCHEMA_DRAFT_2020, 53);
}

TEST(draft_7) {
  run_draft("draft7", SCHEMA_DRAFT_7, 27);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(draft_2020_12), cmocka_unit_test(draft_7)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
