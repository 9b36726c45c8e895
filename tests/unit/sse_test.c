#include "wire/sse.h"

#include "base/mem.h"
#include "base/utf8.h"
#include "unit.h"

/* Each event as its fields, its data and a bar, whatever the size of the pieces. */
static void expect_events(Str bytes, const char *expected) {
  for (size_t step = 1; step <= bytes.size; step++) {
    SseSplitter splitter = {0};
    Buf found = {0};
    for (size_t at = 0; at < bytes.size; at += step) {
      Str piece = {bytes.data + at, MIN_OF(step, bytes.size - at)};
      while (sse_take(&splitter, &piece)) {
        sse_add_fields(&found, &splitter);
        buf_printf(&found, "%.*s|", STR_ARG(buf_str(&splitter.values[SSE_DATA])));
      }
    }
    assert_string_equal(buf_cstr(&found), expected);
    buf_free(&found);
    sse_free(&splitter);
  }
}

static void takes_each_kind_of_line_end(void **state) {
  (void)state;
  expect_events(STR("data: a\r\ndata:b\r\n\r\ndata:  c\r\rdata\n\n"), "{}a\nb|{} c|{}|");
}

static void keeps_the_fields_of_each_event_apart(void **state) {
  (void)state;
  expect_events(STR("id: 1\nid: 2\nevent: x\nretry: 50\n\nretry: soon\ndata: a:b\n\n"),
                "{\"id\":\"2\",\"event\":\"x\",\"retry\":50}|{}a:b|");
}

static void passes_over_what_is_no_event(void **state) {
  (void)state;
  expect_events(STR(UTF8_BOM "data: a\n\n: comment\n\ndatabase_of_things: b\n\ndata: cut\n"),
                "{}a|");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(takes_each_kind_of_line_end),
      cmocka_unit_test(keeps_the_fields_of_each_event_apart),
      cmocka_unit_test(passes_over_what_is_no_event),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
