/* The input is a pack, a NUL and a trace. The pack is refused with a cause, or runs on the trace.
 */
#include "../unit/pack_text.h"
#include "engine/check.h"
#include "fuzz.h"

static void run_pack(Catalog *catalog, const char *name, Str trace) {
  Reader *reader = reader_open_memory("trace", trace, NULL);
  CheckResult result;
  check_reader(reader, "trace", &(CheckOptions){catalog, name}, &result);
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
      run_pack(catalog, catalog_pack(catalog, i)->name, trace);
  failure_clear(&failure);
  catalog_free(catalog);
}
