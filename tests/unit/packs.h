/* Loads packs from text, and runs them over small inputs. */
#pragma once

#include "unit.h"

#include "oracle.h"
#include "pack_text.h"

static Catalog *catalog, *oracle;
static CheckResult result;

static inline int release(__attribute__((unused)) void **state) {
  check_result_free(&result);
  catalog_free(catalog);
  catalog_free(oracle);
  catalog = oracle = NULL;
  return 0;
}

/* Makes a catalog with those packs, which end at NULL. Gives its errors or warnings, or "". */
static inline const char *load(const char *const *texts) {
  static Failure failure;
  release(NULL);
  failure_clear(&failure);
  catalog = catalog_new();
  oracle = catalog_new();
  catalog_add_probes(oracle);
  for (const char *const *text = texts; *text && !failure.message; text++) {
    char name[] = {(char)('p' + (text - texts)), '.', 'r', 'u', 'l', 'e', 's', 0};
    if (add_pack_text(catalog, name, str_from(*text), &failure))
      add_pack_text(oracle, name, str_from(*text), &failure);
  }
  if (failure.message || !catalog_verify(catalog, &failure))
    return failure.message;
  return catalog_warnings(catalog) ? catalog_warnings(catalog) : "";
}

static inline void run_loaded(const char *input) {
  Reader *reader = reader_open_memory("input", str_from(input), NULL);
  CheckOptions options = {.catalog = catalog, .protocol = "p"};
  check_reader(reader, "input", &options, &result);
  reader_close(reader);
  assert_true(result.status != CHECK_DONE ||
              agrees_with_oracle(&result, oracle, options, str_from(input)));
}

/* Checks `input` with a pack `p` that has `body`, and a rule `r`. */
static inline void check(const char *body, const char *input) {
  Buf text = {0};
  buf_printf(&text, "pack p \"Test\" rule r error \"R\" implicit\n%s", body);
  const char *said = load((const char *[]){buf_cstr(&text), NULL});
  if (*said && !catalog_warnings(catalog))
    fail_msg("%s", said);
  buf_free(&text);
  run_loaded(input);
}

/* Compares with the findings' messages, joined by "; ". Those of the wire pack are left out. */
static inline void assert_found(const char *about, const char *expected) {
  Buf messages = {0};
  VEC_EACH (finding, &result.findings)
    if (strcmp(finding->rule->pack, "wire") != 0)
      buf_printf(&messages, "%s%.*s", messages.size ? "; " : "", STR_ARG(finding->message));
  if (result.status != CHECK_DONE || strcmp(buf_cstr(&messages), expected) != 0)
    fail_msg("%s\ngave: %s %s\nwanted: %s", about, buf_cstr(&messages),
             result.failure.message ? result.failure.message : "", expected);
  buf_free(&messages);
}

static inline void assert_messages(const char *body, const char *input, const char *expected) {
  check(body, input);
  assert_found(body, expected);
}
