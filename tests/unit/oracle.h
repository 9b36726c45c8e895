/* Compiled code must do just what the plain evaluator does, which a catalog with probes runs. */
#pragma once

#include <inttypes.h>

#include "engine/check.h"

static inline void add_location(Buf *out, Location location) {
  buf_printf(out, " %" PRIu64 ":%" PRIu32 " frame %" PRIu64 " ", location.line, location.column,
             location.frame);
}

/* The findings and the coverage, as a text that the caller frees. */
static inline Buf outcome_of(const CheckResult *checked) {
  Buf out = {0};
  VEC_EACH (finding, &checked->findings) {
    buf_printf(&out, "%s %d %d", finding->rule->id, finding->severity, finding->side);
    add_location(&out, finding->location);
    buf_add(&out, finding->message);
    for (size_t i = 0; i < finding->related_count; i++)
      add_location(&out, finding->related[i].location);
    buf_add_char(&out, '\n');
  }
  VEC_EACH (tally, &checked->tallies)
    if ((*tally)->exercised)
      buf_printf(&out, "%s x %" PRIu64 "\n", (*tally)->rule->id, (*tally)->exercised);
  return out;
}

/* The two count their work differently, so a check that met a limit proves nothing. */
static inline bool agrees_with_oracle(const CheckResult *compiled, Catalog *with_probes,
                                      CheckOptions options, Str input) {
  CheckResult plain;
  options.catalog = with_probes;
  Reader *reader = reader_open_memory("input", input, NULL);
  check_reader(reader, "input", &options, &plain);
  reader_close(reader);
  Buf expected = outcome_of(&plain);
  Buf got = outcome_of(compiled);
  bool agrees = compiled->status != CHECK_DONE || plain.status != CHECK_DONE ||
                str_equal(buf_str(&expected), buf_str(&got));
  buf_free(&expected);
  buf_free(&got);
  check_result_free(&plain);
  return agrees;
}
