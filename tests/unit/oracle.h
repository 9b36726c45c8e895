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

typedef struct {
  const CheckResult *results[2];
  bool differ;
} MarkComparison;

static inline bool are_same_marks(const Mark *a, const Mark *b) {
  return a->kind == b->kind && str_equal(a->text, b->text) && a->node == b->node &&
         str_equal(a->other_key, b->other_key) && a->span == b->span;
}

static inline void compare_marks(void *context, const Item *item) {
  MarkComparison *comparison = context;
  if (item->kind != ITEM_FRAME || comparison->results[0]->status != CHECK_DONE)
    return;
  Describer *compiled = result_describer(comparison->results[0], item->connection);
  Describer *plain = result_describer(comparison->results[1], item->connection);
  Description a = describe_frame(compiled, item->value, item->side);
  Description b = describe_frame(plain, item->value, item->side);
  comparison->differ |= a.count != b.count;
  for (size_t i = 0; i < a.count && !comparison->differ; i++)
    comparison->differ = !are_same_marks(&a.marks[i], &b.marks[i]);
}

/* The two count their work differently, so a check that met a limit proves nothing. */
static inline bool agrees_with_oracle(const CheckResult *compiled, Catalog *with_probes,
                                      CheckOptions options, Str input) {
  CheckResult plain;
  MarkComparison marks = {{compiled, &plain}};
  options.catalog = with_probes;
  options.observer = (Observer){&marks, compare_marks};
  Reader *reader = reader_open_memory("input", input, NULL);
  check_reader(reader, "input", &options, &plain);
  reader_close(reader);
  Buf expected = outcome_of(&plain);
  Buf got = outcome_of(compiled);
  bool agrees = compiled->status != CHECK_DONE || plain.status != CHECK_DONE ||
                (str_equal(buf_str(&expected), buf_str(&got)) && !marks.differ);
  buf_free(&expected);
  buf_free(&got);
  check_result_free(&plain);
  return agrees;
}
