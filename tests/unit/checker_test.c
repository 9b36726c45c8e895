/* A checker that is fed from something other than a file: a live peer, or a list in memory. */
#include "unit.h"
#include "view/transcript.h"

#define ASK "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"m\"}"
#define ANSWER "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":1}"

static void count_finding(void *count, const Finding *finding) {
  assert_string_equal(finding->rule->id, "jsonrpc/duplicate-response");
  ++*(int *)count;
}

static void send_bytes(Assembler *assembler, Checker *checker, Side side, const char *bytes) {
  Record record = {RECORD_BYTES, .side = side, .bytes = str_from(bytes), .start.line = 1};
  assembler_add(assembler, &record);
  for (Item item; assembler_next(assembler, &item) == STREAM_GIVES;)
    assert_true(checker_feed(checker, &item));
}

TEST(a_live_fault_is_found_when_its_last_byte_comes) {
  int findings = 0;
  Catalog *catalog = catalog_new();
  CheckOptions options = {catalog, .is_live = true,
                          .observer = {&findings, .on_finding = count_finding}};
  InputFacts facts = {FORM_TRACE, .is_causal = true};
  CheckResult result;
  Assembler assembler = {0};
  Checker *checker = checker_begin("peer", &facts, &options, &result);
  send_bytes(&assembler, checker, SIDE_CLIENT, ASK "\n");
  send_bytes(&assembler, checker, SIDE_BACKEND, ANSWER "\n" ANSWER);
  assert_int_equal(findings, 0);
  send_bytes(&assembler, checker, SIDE_BACKEND, "\n");
  assert_int_equal(findings, 1);
  checker_end(checker);
  assert_true(result.status == CHECK_DONE && result.frames == 3 && result.findings.count == 1);
  assembler_free(&assembler);
  check_result_free(&result);
  catalog_free(catalog);
}

/* The frame of the one finding that is left without frame `left_out`, or 0. */
static uint64_t finding_without(const Transcript *transcript, uint64_t left_out) {
  CheckResult result;
  Checker *checker = transcript_begin_check(transcript, &result);
  VEC_EACH (item, &transcript->items)
    if (item->frame != left_out)
      checker_feed(checker, item);
  checker_end(checker);
  assert_true(result.status == CHECK_DONE && result.findings.count <= 1);
  uint64_t frame = result.findings.count ? result.findings.items->location.frame : 0;
  check_result_free(&result);
  return frame;
}

TEST(a_transcript_can_be_checked_again_with_frames_left_out) {
  Input input = {"list", {catalog_new()}, .is_held = true};
  buf_add(&input.bytes,
          STR("{\"direction\":\"client\",\"frame\":{\"jsonrpc\":\"2.0\",\"method\":\"n\"}}\n"
              "{\"direction\":\"client\",\"frame\":" ASK "}\n"
              "{\"direction\":\"backend\",\"frame\":" ANSWER "}\n"
              "{\"direction\":\"backend\",\"frame\":" ANSWER "}\n"));
  Transcript transcript;
  assert_true(transcript_open(&transcript, &input, &(Failure){0}));
  assert_int_equal(finding_without(&transcript, 1), 4);
  assert_int_equal(finding_without(&transcript, 3), 0);
  assert_int_equal(finding_without(&transcript, 9), 4);
  transcript_close(&transcript);
  input_close(&input);
  catalog_free(input.options.catalog);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_live_fault_is_found_when_its_last_byte_comes),
      cmocka_unit_test(a_transcript_can_be_checked_again_with_frames_left_out),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
