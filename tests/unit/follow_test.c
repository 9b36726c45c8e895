/* Following a growing file. A reader that waited when it should not would hang, until the alarm. */
#include <poll.h>
#include <pthread.h>
#include <stdio.h>

#include "reading.h"

#define FRAME(n) "{\"direction\":\"client\",\"frame\":{\"n\":" #n "}}\n"

static volatile sig_atomic_t stop;
static Failure failure;

static Reader *follow(const char *path) {
  stop = 0;
  Reader *reader = reader_open(path, &(ReaderOptions){.follow = true, .stop = &stop}, &failure);
  assert_non_null(reader);
  return reader;
}

static void expect_item(Reader *reader, const char *json) {
  Item item;
  assert_int_equal(reader_next(reader, &item, &failure), READ_OK);
  assert_str(json_text(item.value), json);
}

static void expect_end(Reader *reader, Ending ending, bool is_replaced) {
  assert_int_equal(reader_next(reader, &(Item){0}, &failure), READ_END);
  assert_int_equal(reader_facts(reader)->ending, ending);
  assert_int_equal(reader_facts(reader)->is_replaced, is_replaced);
  reader_close(reader);
}

static void add_block(const TempFile *file, ZSTD_CCtx *zstd, Str text, ZSTD_EndDirective end) {
  Buf packed = {0};
  add_packed(&packed, zstd, text, end);
  temp_add(file, buf_str(&packed));
  buf_free(&packed);
}

TEST(gives_each_frame_once_it_is_flushed_and_ends_with_the_trace) {
  TempFile file = temp_file(STR(""));
  ZSTD_CCtx *zstd = ZSTD_createCCtx();
  Reader *reader = follow(file.path);
  add_block(&file, zstd, STR(TRACE_HEADER FRAME(1) "{\"direction\":\"cli"), ZSTD_e_flush);
  expect_item(reader, "{\"n\":1}");
  add_block(&file, zstd, STR("ent\",\"frame\":2}\n"), ZSTD_e_end);
  expect_item(reader, "2");
  add_block(&file, zstd, STR(TRACE_EXIT), ZSTD_e_flush);
  expect_item(reader, "{\"event\":\"exit\",\"code\":0}");
  add_block(&file, zstd, STR(""), ZSTD_e_end);
  expect_end(reader, ENDING_WHOLE, false);
  ZSTD_freeCCtx(zstd);
  temp_remove(&file);
}

TEST(gives_a_first_bare_frame_without_waiting_for_a_second) {
  TempFile file = temp_file(STR("{\"n\":1}\n"));
  Reader *reader = follow(file.path);
  expect_item(reader, "{\"n\":1}");
  stop = 1;
  expect_end(reader, ENDING_UNKNOWN, false);
  temp_remove(&file);
}

TEST(reads_what_is_there_when_told_to_stop) {
  TempFile file = temp_file(STR(TRACE_HEADER FRAME(1)));
  Reader *reader = follow(file.path);
  expect_item(reader, "{\"n\":1}");
  temp_add(&file, STR(FRAME(2) "{\"dir"));
  stop = 1;
  expect_item(reader, "{\"n\":2}");
  expect_end(reader, ENDING_CUT, false);
  temp_remove(&file);
}

TEST(ends_when_the_name_leads_to_another_file) {
  TempFile file = temp_file(STR(TRACE_HEADER FRAME(1)));
  TempFile next = temp_file(STR(TRACE_HEADER));
  Reader *reader = follow(file.path);
  expect_item(reader, "{\"n\":1}");
  temp_add(&file, STR(FRAME(2)));
  assert_int_equal(rename(next.path, file.path), 0);
  expect_item(reader, "{\"n\":2}");
  expect_end(reader, ENDING_CUT, true);
  temp_remove(&file);
  temp_remove(&next);
}

TEST(ends_when_the_file_is_emptied) {
  TempFile file = temp_file(STR(TRACE_HEADER FRAME(1)));
  Reader *reader = follow(file.path);
  expect_item(reader, "{\"n\":1}");
  assert_int_equal(ftruncate(file.fd, 0), 0);
  expect_end(reader, ENDING_CUT, true);
  temp_remove(&file);
}

static void *write_slowly(void *path) {
  poll(NULL, 0, 60);
  FILE *file = fopen(path, "w");
  for (const char *c = TRACE_HEADER FRAME(1) TRACE_EXIT; *c; c++) {
    fputc(*c, file);
    fflush(file);
    poll(NULL, 0, 2);
  }
  fclose(file);
  return NULL;
}

TEST(waits_for_the_file_and_for_each_byte) {
  TempFile file = temp_file(STR(""));
  temp_remove(&file);
  pthread_t writer;
  assert_int_equal(pthread_create(&writer, NULL, write_slowly, file.path), 0);
  Reader *reader = follow(file.path);
  expect_item(reader, "{\"n\":1}");
  expect_item(reader, "{\"event\":\"exit\",\"code\":0}");
  expect_end(reader, ENDING_WHOLE, false);
  pthread_join(writer, NULL);
  unlink(file.path);
}

int main(void) {
  alarm(100);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(gives_each_frame_once_it_is_flushed_and_ends_with_the_trace),
      cmocka_unit_test(gives_a_first_bare_frame_without_waiting_for_a_second),
      cmocka_unit_test(reads_what_is_there_when_told_to_stop),
      cmocka_unit_test(ends_when_the_name_leads_to_another_file),
      cmocka_unit_test(ends_when_the_file_is_emptied),
      cmocka_unit_test(waits_for_the_file_and_for_each_byte),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
