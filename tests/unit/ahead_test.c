/* Reading ahead on a thread gives exactly the items that reading in line does. */
#include "base/limits.h"
#include "reading.h"

static void add_frame(Buf *text, size_t padding, size_t values) {
  buf_printf(text, "{\"direction\":\"backend\",\"frame\":{\"s\":\"%0*zu\",\"v\":[", (int)padding,
             text->size);
  for (; values; values--)
    buf_add(text, STR("0,"));
  buf_add(text, STR("1]}}\n"));
}

/* Every kind of item, with frames that are large in text, in nodes and over many records. */
static TempFile mixed_trace(bool is_packed, const char *ending) {
  static const char *const oddities[] = {
      "{\"direction\":\"stderr\",\"text\":\"log\\n\"}\n",
      "{\"direction\":\"client\",\"text\":\"noise\\n{\\\"a\\\":\"}\n"
      "{\"direction\":\"client\",\"text\":\"1}\\n\"}\n",
      "{\"direction\":\"client\",\"frame\":{\"a\":1,\"a\":2}}\n",
      "{\"event\":\"stall\",\"direction\":\"client\",\"us\":100000}\n",
  };
  uint64_t seed = 7;
  Buf text = {0};
  buf_add(&text, STR(TRACE_HEADER));
  for (int i = 1; i <= 20000; i++) {
    add_frame(&text, i % 7000 ? random_below(&seed, 400) : 3 * MIB, i % 6000 ? i % 9 : 100000);
    if (random_below(&seed, 20) == 0)
      buf_add(&text, str_from(oddities[random_below(&seed, COUNT_OF(oddities))]));
  }
  buf_printf(&text, "{\"direction\":\"client\",\"text\":\"[\\\"%0*d\\\"]\\n\"}\n%s", 3 << 20, 0,
             ending);
  Buf packed = {0};
  ZSTD_CCtx *zstd = ZSTD_createCCtx();
  if (is_packed)
    add_packed(&packed, zstd, buf_str(&text), ZSTD_e_end);
  TempFile file = temp_file(buf_str(is_packed ? &packed : &text));
  ZSTD_freeCCtx(zstd);
  buf_free(&packed);
  buf_free(&text);
  return file;
}

static Str text_of(const JsonNode *node) {
  return node ? json_text(node) : STR("");
}

static void expect_same_item(const Item *a, const Item *b) {
  assert_true(a->kind == b->kind && a->side == b->side && a->frame == b->frame &&
              a->size == b->size && a->start.line == b->start.line);
  assert_true(str_equal(a->source, b->source) && str_equal(a->text, b->text));
  assert_true(str_equal(text_of(a->value), text_of(b->value)));
  assert_true(str_equal(text_of(a->record), text_of(b->record)));
  assert_true(str_equal(text_of(json_member(a->value, "v")), text_of(json_member(b->value, "v"))));
  assert_true(str_equal(text_of(a->flaw.at), text_of(b->flaw.at)));
  assert_string_equal(a->flaw.kind ? a->flaw.detail : "", b->flaw.kind ? b->flaw.detail : "");
}

static void expect_same_items(bool is_packed, const char *ending, ReadStatus last) {
  TempFile file = mixed_trace(is_packed, ending);
  Failure failures[2] = {0};
  Reader *plain = reader_open(file.path, NULL, &failures[0]);
  Reader *ahead = reader_open(file.path, &(ReaderOptions){.read_ahead = true}, &failures[1]);
  ReadStatus status;
  size_t count = 0;
  for (Item a, b;; count++) {
    status = reader_next(plain, &a, &failures[0]);
    assert_int_equal(reader_next(ahead, &b, &failures[1]), status);
    if (status != READ_OK)
      break;
    expect_same_item(&a, &b);
  }
  assert_true(status == last && count > 20000);
  assert_int_equal(reader_facts(ahead)->ending, reader_facts(plain)->ending);
  if (last == READ_FAILED)
    assert_string_equal(failures[0].message, failures[1].message);
  failure_clear(&failures[0]);
  failure_clear(&failures[1]);
  reader_close(plain);
  reader_close(ahead);
  temp_remove(&file);
}

TEST(gives_the_same_items) {
  expect_same_items(true, TRACE_EXIT, READ_END);
}

TEST(gives_the_same_failure_after_them) {
  expect_same_items(false, "oops\n", READ_FAILED);
}

TEST(can_be_closed_midway) {
  TempFile file = mixed_trace(false, TRACE_EXIT);
  for (int count = 3000; count < 9000; count += 650) {
    Failure failure = {0};
    Reader *reader = reader_open(file.path, &(ReaderOptions){.read_ahead = true}, &failure);
    for (int i = 0; i < count; i++)
      assert_int_equal(reader_next(reader, &(Item){0}, &failure), READ_OK);
    reader_close(reader);
  }
  temp_remove(&file);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(gives_the_same_items),
      cmocka_unit_test(gives_the_same_failure_after_them),
      cmocka_unit_test(can_be_closed_midway),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
