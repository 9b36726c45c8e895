/* The input is a pack, a NUL and a trace. The pack is refused with a cause, or runs on the trace,
 * and then compiled code agrees with the evaluator. */
#include "../unit/oracle.h"
#include "../unit/pack_text.h"
#include "fuzz.h"

static void run_pack(Catalog *catalog, const char *name, Str pack, Str trace) {
  Reader *reader = reader_open_memory("trace", trace, NULL);
  CheckResult result;
  check_reader(reader, "trace", &(CheckOptions){catalog, name}, &result);
  Catalog *oracle = catalog_new();
  catalog_add_probes(oracle);
  REQUIRE(add_pack_text(oracle, "input.rules", pack, &(Failure){0}));
  REQUIRE(agrees_with_oracle(&result, oracle, (CheckOptions){.protocol = name}, trace));
  catalog_free(oracle);
  check_result_free(&result);
  reader_close(reader);
}

static void fuzz(Str input) {
  const char *nul = memchr(input.data, '\0', input.size);
  Str pack = nul ? str_between(input.data, nul) : input;
  Str trace =
      nul ? str_after(input, pack.size + 1) : STR("{\"direction\":\"client\",\"frame\":{}}");
  Catalog *catalog = catalog_new();
  Failure failure = {0};
  bool is_sound =
      add_pack_text(catalog, "input.rules", pack, &failure) && catalog_verify(catalog, &failure);
  REQUIRE(is_sound == (failure.message == NULL));
  for (size_t i = 0; is_sound && i < catalog_count(catalog); i++)
    if (!catalog_pack(catalog, i)->is_builtin)
      run_pack(catalog, catalog_pack(catalog, i)->name, pack, trace);
  failure_clear(&failure);
  catalog_free(catalog);
}
