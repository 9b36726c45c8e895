/* The engine runs the built-in packs on any input, and compiled code agrees with the evaluator. */
#include "../unit/oracle.h"
#include "fuzz.h"

static RuleSetting enable(__attribute__((unused)) void *context,
                          __attribute__((unused)) const Rule *rule) {
  return (RuleSetting){.is_enabled = true};
}

static void fuzz(Str input) {
  static Catalog *catalog;
  static Catalog *oracle;
  if (!catalog) {
    catalog = catalog_new();
    oracle = catalog_new();
    catalog_add_probes(oracle);
  }
  Reader *reader = reader_open_memory("input", input, NULL);
  CheckResult result;
  CheckOptions options = {catalog, .setting_for = enable};
  check_reader(reader, "input", &options, &result);
  REQUIRE(agrees_with_oracle(&result, oracle, options, input));
  REQUIRE((result.status == CHECK_DONE) == (result.failure.message == NULL));
  VEC_EACH (finding, &result.findings)
    REQUIRE(finding->excerpt.start + finding->excerpt.size <= finding->excerpt.text.size);
  check_result_free(&result);
  reader_close(reader);
}
