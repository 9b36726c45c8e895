/* A trace that is cut at any offset, or has any byte damaged, never passes silently, and what lies
 * before the damage is still checked. */
#include "engine/check.h"
#include "pack_text.h"
#include "reading.h"

#define CLIENT(frame) "{\"t\":1,\"direction\":\"client\",\"frame\":" frame "}\n"
#define BACKEND(rest) "{\"t\":2,\"direction\":\"backend\"," rest "}\n"

static const char pack[] = "pack probe \"Counts frames\" detect has .n\n"
                           "rule seen note \"A frame was checked\" why \"To count them.\"\n"
                           "on frame { report seen }\n";

/* Each part has one frame, and becomes a zstd block. The second also ends a zstd frame. */
static const char *const parts[] = {
    TRACE_HEADER CLIENT("{\"n\":1}"),
    BACKEND("\"text\":\"{\\\"n\\\":\"") BACKEND("\"base64\":\"Mn0K\""),
    CLIENT("{\"n\":3,\"s\":\"\xE2\x82\xAC and more text, more text, more text\"}"),
    BACKEND("\"frame\":{\"n\":4}"),
    CLIENT("{\"n\":5}") TRACE_EXIT,
};

typedef struct {
  Buf bytes;
  size_t ends[COUNT_OF(parts)];
} Trace;

typedef struct {
  size_t checked; /* frames that the rules saw */
  bool is_refused, is_cut, has_flaw;
} Outcome;

static Catalog *catalog;

static Trace make_trace(bool is_packed) {
  Trace trace = {0};
  ZSTD_CCtx *zstd = ZSTD_createCCtx();
  for (size_t i = 0; i < COUNT_OF(parts); i++) {
    if (is_packed)
      add_packed(&trace.bytes, zstd, str_from(parts[i]), i % 3 == 1 ? ZSTD_e_end : ZSTD_e_flush);
    else
      buf_add(&trace.bytes, str_from(parts[i]));
    trace.ends[i] = trace.bytes.size;
  }
  ZSTD_freeCCtx(zstd);
  return trace;
}

static size_t frames_before(const Trace *trace, size_t offset) {
  size_t count = 0;
  while (count < COUNT_OF(parts) && trace->ends[count] <= offset)
    count++;
  return count;
}

static Outcome check(Str bytes) {
  Reader *reader = reader_open_memory("trace", bytes, NULL);
  CheckResult result;
  check_reader(reader, "trace", &(CheckOptions){catalog, "probe"}, &result);
  Outcome outcome = {.is_refused = result.status != CHECK_DONE};
  assert_int_equal(outcome.is_refused, result.failure.message != NULL);
  VEC_EACH (finding, &result.findings) {
    outcome.checked += strcmp(finding->rule->id, "probe/seen") == 0;
    outcome.is_cut |= strcmp(finding->rule->id, "trace/cut") == 0;
    outcome.has_flaw |= strncmp(finding->rule->id, "wire/", 5) == 0;
  }
  check_result_free(&result);
  reader_close(reader);
  return outcome;
}

static bool is_silent(Outcome outcome) {
  return !outcome.is_refused && !outcome.is_cut && !outcome.has_flaw;
}

static void expect_cuts_noticed(bool is_packed) {
  Trace trace = make_trace(is_packed);
  Outcome whole = check(buf_str(&trace.bytes));
  assert_true(is_silent(whole) && whole.checked == COUNT_OF(parts));
  /* A plain file is whole without its last newline. */
  for (size_t size = 0; size < trace.bytes.size - !is_packed; size++) {
    Outcome outcome = check((Str){trace.bytes.data, size});
    size_t before = frames_before(&trace, size);
    if (is_silent(outcome) || outcome.has_flaw || outcome.checked < before ||
        (before && !outcome.is_cut))
      fail_msg("cut at %zu: %zu of %zu frames checked", size, outcome.checked, before);
  }
  buf_free(&trace.bytes);
}

TEST(a_plain_trace_cut_anywhere) {
  expect_cuts_noticed(false);
}

TEST(a_compressed_trace_cut_anywhere) {
  expect_cuts_noticed(true);
}

static bool holds_same_text(Str damaged) {
  Trace plain = make_trace(false);
  char text[1024];
  size_t size = ZSTD_decompress(text, sizeof text, damaged.data, damaged.size);
  bool is_same = !ZSTD_isError(size) && str_equal((Str){text, size}, buf_str(&plain.bytes));
  buf_free(&plain.bytes);
  return is_same;
}

/* Plain text has no checksum, so damage there is noticed only where it breaks the JSON. */
static bool must_be_noticed(const Trace *trace, bool is_packed, size_t at) {
  return is_packed ? !holds_same_text(buf_str(&trace->bytes)) : trace->bytes.data[at] == '\0';
}

static void expect_damage_noticed(bool is_packed) {
  Trace trace = make_trace(is_packed);
  uint64_t seed = 1;
  for (size_t at = 0; at < trace.bytes.size; at++) {
    char sound = trace.bytes.data[at];
    for (int round = 0; round < 16; round++) {
      int change = round < 8 ? 1 << round : round == 8 ? sound : (int)random_below(&seed, 256);
      trace.bytes.data[at] = (char)(sound ^ change);
      Outcome outcome = check(buf_str(&trace.bytes));
      size_t before = frames_before(&trace, at);
      if (outcome.checked < before ||
          (is_silent(outcome) && must_be_noticed(&trace, is_packed, at)))
        fail_msg("byte %zu ^ %d: %zu of %zu frames checked", at, change, outcome.checked, before);
    }
    trace.bytes.data[at] = sound;
  }
  buf_free(&trace.bytes);
}

TEST(a_plain_trace_with_any_byte_damaged) {
  expect_damage_noticed(false);
}

TEST(a_compressed_trace_with_any_byte_damaged) {
  expect_damage_noticed(true);
}

TEST(a_damaged_magic_number_is_not_taken_for_some_other_file) {
  Trace trace = make_trace(true);
  trace.bytes.data[0] = 'x';
  Reader *reader = reader_open_memory("trace", buf_str(&trace.bytes), NULL);
  Failure failure = {0};
  assert_int_equal(reader_next(reader, &(Item){0}, &failure), READ_FAILED);
  assert_non_null(strstr(failure.message, "the zstd data is damaged"));
  failure_clear(&failure);
  reader_close(reader);
  buf_free(&trace.bytes);
}

int main(void) {
  catalog = catalog_new();
  Failure failure = {0};
  if (!add_pack_text(catalog, "probe.rules", str_from(pack), &failure))
    fail_msg("%s", failure.message);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_plain_trace_cut_anywhere),
      cmocka_unit_test(a_compressed_trace_cut_anywhere),
      cmocka_unit_test(a_plain_trace_with_any_byte_damaged),
      cmocka_unit_test(a_compressed_trace_with_any_byte_damaged),
      cmocka_unit_test(a_damaged_magic_number_is_not_taken_for_some_other_file),
  };
  int failed = cmocka_run_group_tests(tests, NULL, NULL);
  catalog_free(catalog);
  return failed;
}
