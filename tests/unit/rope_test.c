/* The rope against a plain buffer, under seeded changes; and the language's texts and lists. */
#include "packs.h"

#include "base/rope.h"
#include "base/utf8.h"

static const char *const ordinary[] = {"a", "bc", " ", "\n", "\r", "\r\n", "é", "茶", "😀", "word"};
static const char *const one_line[] = {"a", "var x=1;", "é", "茶", "😀"};
static const char *const breaks[] = {"\r", "\n", "\r\n"};
static const char *const damaged[] = {"a", "\n", "\x80", "\xF0", "\xE8\x8C", "\xED\xA0\xBD", "😀"};

typedef struct {
  const char *const *words;
  uint32_t word_count;
  uint64_t seed;
  Buf plain;
  Rope rope;
} Trial;

static size_t random_up_to(Trial *trial, size_t most) {
  return random_below(&trial->seed, (uint32_t)most + 1);
}

/* Mostly a keystroke, sometimes a block of several pieces. Offsets may lie inside a character. */
static void change_both(Trial *trial, bool keeps_characters) {
  Str old = buf_str(&trial->plain);
  size_t from = random_up_to(trial, old.size);
  size_t most = random_up_to(trial, 9) ? 4 : 5000;
  size_t to = from + random_up_to(trial, MIN_OF(old.size - from, most));
  while (keeps_characters && from && from < old.size && utf8_is_continuation(old.data[from]))
    from--;
  while (keeps_characters && to < old.size && utf8_is_continuation(old.data[to]))
    to++;
  Buf next = {0};
  buf_add(&next, (Str){old.data, from});
  for (size_t n = random_up_to(trial, random_up_to(trial, 9) ? 2 : 2000); n > 0; n--)
    buf_add(&next, str_from(trial->words[random_below(&trial->seed, trial->word_count)]));
  rope_replace(&trial->rope, from, to, (Str){buf_cstr(&next) + from, next.size - from});
  buf_add(&next, str_after(old, to));
  buf_free(&trial->plain);
  trial->plain = next;
}

/* The model: where a line starts, or one past the size if there is no such line. */
static size_t start_of_line(const char *text, size_t size, size_t line) {
  size_t at = 0;
  for (; line && at < size; at++)
    line -= text[at] == '\n' || (text[at] == '\r' && text[at + 1] != '\n');
  return line ? size + 1 : at;
}

static size_t units_of(uint32_t c, size_t bytes, RopeEncoding encoding) {
  return encoding == ROPE_UTF8 ? bytes : encoding == ROPE_UTF16 && c > 0xFFFF ? 2 : 1;
}

static void compare_position(Trial *trial, size_t line, RopeEncoding encoding) {
  const char *text = buf_cstr(&trial->plain);
  size_t start = start_of_line(text, trial->plain.size, line);
  size_t end = start + strcspn(text + start, "\r\n");
  size_t column = random_up_to(trial, end - start + 2);
  size_t width = 0;
  size_t expected = end;
  bool is_between = true;
  uint32_t c = 0;
  for (size_t at = start, size; at < end; at += size) {
    size = utf8_decode((Str){text + at, end - at}, &c);
    expected = width == column ? at : expected;
    is_between &= column <= width || column >= width + units_of(c, size, encoding);
    width += units_of(c, size, encoding);
  }
  size_t offset;
  assert_int_equal(rope_line_width(&trial->rope, line, encoding), width);
  assert_int_equal(rope_offset(&trial->rope, line, column, encoding, &offset), is_between);
  if (is_between)
    assert_int_equal(offset, expected);
}

static void compare_whole(Trial *trial) {
  size_t size = trial->plain.size;
  size_t lines = rope_lines(&trial->rope);
  assert_true(start_of_line(buf_cstr(&trial->plain), size, lines - 1) <= size);
  assert_true(start_of_line(buf_cstr(&trial->plain), size, lines) > size);
  assert_int_equal(rope_size(&trial->rope), size);
  assert_true(trial->rope.held <= size + size / 5 + 6 * lines + 200);
  Buf read = {0};
  size_t from = random_up_to(trial, size);
  rope_read(&trial->rope, 0, from, &read);
  rope_read(&trial->rope, from, size, &read);
  assert_true(str_equal(buf_str(&read), buf_str(&trial->plain)));
  buf_free(&read);
}

static void run_trial(const char *const *words, uint32_t count, bool is_valid) {
  for (uint64_t seed = 1; seed <= 3; seed++) {
    Trial trial = {words, count, seed};
    buf_cstr(&trial.plain);
    for (int turn = 0; turn < 200; turn++) {
      change_both(&trial, is_valid);
      compare_whole(&trial);
      for (RopeEncoding encoding = ROPE_UTF8; encoding <= ROPE_UTF32; encoding++) {
        size_t line = random_up_to(&trial, rope_lines(&trial.rope) - 1);
        size_t offset;
        if (is_valid)
          compare_position(&trial, line, encoding);
        else if (rope_offset(&trial.rope, line, random_up_to(&trial, 9), encoding, &offset))
          assert_true(offset <= trial.plain.size);
      }
    }
    rope_free(&trial.rope);
    assert_int_equal(trial.rope.held, 0);
    buf_free(&trial.plain);
  }
}

TEST(a_rope_agrees_with_a_plain_buffer) {
  run_trial(ordinary, COUNT_OF(ordinary), true);
  run_trial(one_line, COUNT_OF(one_line), true);
  run_trial(breaks, COUNT_OF(breaks), true);
}

TEST(bytes_that_are_not_utf8_are_kept) {
  run_trial(damaged, COUNT_OF(damaged), false);
}

TEST(a_pack_edits_and_measures_a_text) {
  assert_messages("table files on frame { edit files[1], .from, .to, .text let t = files[1]\n"
                  "report r \"{text_lines(t)} {text_width(t, 1, 'utf-16')}"
                  " {text_offset(t, 1, 1, 'utf-16')} {json(text_slice(t, 0, 99))}\" }",
                  "{\"from\":0,\"to\":0}\n"
                  "{\"from\":-1,\"to\":9,\"text\":\"a\\r😀b\"}\n"
                  "{\"from\":2,\"to\":0,\"text\":\"\\nc\"}\n"
                  "{\"from\":0,\"to\":99,\"text\":\"\"}\n",
                  "absent absent absent absent; 2 3 absent \"a\\r😀b\"; 2 4 4 \"a\\r\\nc😀b\"; "
                  "1 absent 0 \"\"");
}

TEST(a_text_goes_with_its_owner_and_edit_is_still_a_name) {
  assert_messages("var owner var edit on frame { edit owner, 0, 0, \"x\" edit = owner\n"
                  "report r \"{text_lines(edit)} {code_units('😀', 'utf-16')}\"\n"
                  "delete owner report r \"{text_lines(edit)} {code_units('x', 'latin-1')}\" }",
                  "{}", "1 2; absent absent");
}

TEST(lists_are_sorted_and_trees_are_flattened) {
  assert_messages("on frame { report r \"{sorted(.a)} {sorted([[2, .b], [1, 9], [2, .a], [1]])}\"\n"
                  "report r \"{[x.n for x in nested(.t, 'c')]} {nested(.b.c, 'c')}\" }",
                  "{\"a\":[null,\"a\",2,1.5],\"b\":{},"
                  "\"t\":[{\"n\":1,\"c\":[{\"n\":2,\"c\":{\"n\":3}},7]},{\"n\":4}]}",
                  "[1.5,2,\"a\",null] [[1],[1,9],[2,{}],[2,[null,\"a\",2,1.5]]]; [1,2,3,4] absent");
  assert_messages("on frame { report r \"{[x.n for x in nested(., ['b', 'a'])]}\" }",
                  "{\"n\":1,\"a\":{\"n\":2,\"b\":[{\"n\":3}]},\"c\":{\"n\":4}}", "[1,2,3]");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_rope_agrees_with_a_plain_buffer),
      cmocka_unit_test(bytes_that_are_not_utf8_are_kept),
      cmocka_unit_test(a_pack_edits_and_measures_a_text),
      cmocka_unit_test(a_text_goes_with_its_owner_and_edit_is_still_a_name),
      cmocka_unit_test(lists_are_sorted_and_trees_are_flattened),
  };
  return cmocka_run_group_tests(tests, NULL, release);
}
