#include "wire/framer.h"

#include "base/mem.h"
#include "unit.h"

/* Each whole message as "framing header+body", with "!" after one that is not plain. */
static void expect_messages(Framing setting, Str bytes, const char *expected) {
  for (size_t step = 1; step <= bytes.size; step++) {
    Framer framer = {setting};
    Buf found = {0};
    for (size_t at = 0; at < bytes.size; at += step) {
      Str piece = {bytes.data + at, MIN_OF(step, bytes.size - at)};
      const MessageSizes *message = &framer.message;
      while (framer_take(&framer, &piece))
        buf_printf(&found, "%s%s %d+%d%s", found.size ? ", " : "", framing_name(message->framing),
                   (int)message->header_size, (int)message->body_size,
                   message->is_plain ? "" : "!");
    }
    assert_str(buf_str(&found), expected);
    buf_free(&found);
  }
}

TEST(decides_the_framing_for_each_message) {
  expect_messages(FRAMING_AUTO, STR("{}\nContent-Length: 3\r\n\r\n[1]\0\0\0\2{}\nhalf"),
                  "lines 0+2, content-length 21+3, u32be 4+2, lines 0+0");
}

TEST(keeps_to_a_set_framing) {
  expect_messages(FRAMING_LINES, STR("Content-Length: 2\r\n\0\n"), "lines 0+18, lines 0+1");
  expect_messages(FRAMING_U32BE, STR("\0\0\0\0\0\0\0\1\n"), "u32be 4+0, u32be 4+1");
}

TEST(tells_a_plain_header_from_any_other) {
  expect_messages(FRAMING_AUTO, STR("content-length: 2\r\n\r\n{}"), "content-length 21+2!");
  expect_messages(FRAMING_AUTO, STR("Content-Length: 02\r\n\r\n{}"), "content-length 22+2!");
  expect_messages(FRAMING_AUTO, STR("Content-Length: 2\n\n{}"), "content-length 19+2!");
  expect_messages(FRAMING_AUTO, STR("Content-Type: a\r\nContent-Length: 2\r\n\r\n{}"),
                  "content-length 38+2!");
}

TEST(finds_the_stream_again_after_stray_bytes) {
  expect_messages(FRAMING_AUTO, STR("oopsContent-Length: 2\r\n\r\n{}Content-Length: 1\r\n\r\n1"),
                  "content-length 25+2!, content-length 21+1");
}

TEST(takes_a_log_line_that_resembles_a_header_for_a_line) {
  expect_messages(FRAMING_AUTO, STR("Content-Type: text\n{}\n"), "lines 0+18, lines 0+2");
}

TEST(adds_the_plain_framing) {
  Buf out = {0};
  for (Framing framing = FRAMING_LINES; framing <= FRAMING_U32BE; framing++)
    framer_add_message(&out, framing, STR("{}"));
  assert_true(str_equal(buf_str(&out), STR("{}\nContent-Length: 2\r\n\r\n{}\0\0\0\2{}")));
  buf_free(&out);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(decides_the_framing_for_each_message),
      cmocka_unit_test(keeps_to_a_set_framing),
      cmocka_unit_test(tells_a_plain_header_from_any_other),
      cmocka_unit_test(finds_the_stream_again_after_stray_bytes),
      cmocka_unit_test(takes_a_log_line_that_resembles_a_header_for_a_line),
      cmocka_unit_test(adds_the_plain_framing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
