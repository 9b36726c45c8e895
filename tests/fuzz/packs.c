/* The engine runs the built-in packs on any input. */
#include "engine/check.h"
#include "fuzz.h"

static RuleSetting enable(__attribute__((unused)) void *context,
                          __attribute__((unused)) const Rule *rule) {
  return (RuleSetting){.is_enabled = true};
}

static void fuzz(Str input) {
  static Catalog *catalog;
  if (!catalog)
    catalog = catalog_new();
  Reader *reader = reader_open_memory("input", input, NULL);
  CheckResult result;
  check_reader(reader, "input", &(CheckOptions){catalog, .setting_for = enable}, &result);
  REQUIRE((result.status == CHECK_DONE) == (result.failure.message == NULL));
  VEC_EACH (finding, &result.findings)
    REQUIRE(finding->excerpt.start + finding->excerpt.size <= finding->excerpt.text.size);
  check_result_free(&result);
  reader_close(reader);
}
