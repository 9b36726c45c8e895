#include "unit.h"

#include <stdio.h>

#include "base/arena.h"
#include "base/decimal.h"
#include "base/map.h"
#include "base/mem.h"
#include "base/nearest.h"
#include "base/pattern.h"
#include "base/space.h"
#include "base/text.h"
#include "base/utf8.h"
#include "base/width.h"

TEST(map_agrees_with_an_array) {
  enum { KEYS = 300 };
  int expected[KEYS] = {0};
  Map map = {0};
  uint64_t seed = 1;
  for (int step = 1; step < 20000; step++) {
    uint32_t number = random_below(&seed, step < 200 ? 6 : KEYS);
    char name[48];
    Str key = {name, (size_t)snprintf(name, sizeof name, "%0*u", (int)(number % 40), number)};
    MapEntry *entry = map_find(&map, key);
    assert_int_equal(entry ? *(int *)map_block(entry) : 0, expected[number]);
    if (entry && random_below(&seed, 2)) {
      map_remove(&map, entry);
      expected[number] = 0;
    } else if (!entry) {
      expected[number] = *MAP_PUT(&map, key, int) = step;
    }
  }
  int previous = 0;
  for (MapEntry *entry = map.oldest; entry; entry = entry->newer) {
    assert_true(*(int *)map_block(entry) > previous);
    previous = *(int *)map_block(entry);
  }
  map_free(&map);
}

TEST(arena_keeps_allocations_apart) {
  Arena arena = {0};
  for (int round = 0; round < 2; round++, arena_reset(&arena)) {
    unsigned char *blocks[200];
    for (size_t i = 0; i < 200; i++)
      blocks[i] = memset(arena_alloc(&arena, i * i + 1), (int)i, i * i + 1);
    for (size_t i = 0; i < 200; i++) {
      assert_int_equal((uintptr_t)blocks[i] % 8, 0);
      assert_true(blocks[i][0] == i && blocks[i][i * i] == i);
    }
  }
  arena_free(&arena);
}

TEST(removing_space_keeps_every_other_byte) {
  uint64_t seed = 1;
  for (size_t size = 0; size < 3000; size++) {
    char text[40];
    char expected[40];
    char out[40];
    size_t kept = 0;
    for (size_t i = 0; i < size % 41; i++) {
      text[i] = (char)random_below(&seed, size % 2 ? 256 : ' ' + 2);
      if (!char_is_space(text[i]))
        expected[kept++] = text[i];
    }
    assert_true(str_equal(space_remove((Str){text, size % 41}, out), (Str){expected, kept}));
  }
}

TEST(utf8_round_trips_every_scalar_and_refuses_the_rest) {
  for (uint32_t c = 0; c <= 0x10FFFF; c++) {
    char bytes[UTF8_MAX_BYTES];
    uint32_t decoded = 0;
    size_t size = utf8_encode(c, bytes);
    bool is_surrogate = c >= 0xD800 && c <= 0xDFFF;
    assert_int_equal(utf8_decode((Str){bytes, size}, &decoded), is_surrogate ? 0 : size);
    assert_true(is_surrogate || decoded == c);
  }
  assert_int_equal(utf8_valid_size(STR("a\xC0\x80")), 1);
  assert_int_equal(utf8_valid_size(STR("é\xE0\x9F\xBF")), 2);
  assert_int_equal(utf8_valid_size(STR("\xF4\x90\x80\x80")), 0);
  assert_int_equal(utf8_valid_size(STR("ab\xE2\x82")), 2);
}

TEST(a_wide_character_is_seen_wherever_it_is) {
  for (size_t size = 2; size <= 50; size++) {
    char text[50];
    memset(text, 'a', size);
    assert_int_equal(utf8_ascii_size((Str){text, size}), size);
    for (size_t location = 0; location + 2 <= size; location++) {
      memset(text, 'a', size);
      utf8_encode(0xE9, text + location);
      assert_int_equal(utf8_ascii_size((Str){text, size}), location);
      assert_int_equal(utf8_count((Str){text, size}), size - 1);
    }
  }
}

TEST(safe_text_is_only_text) {
  Buf once = {0};
  Buf twice = {0};
  text_add_safe(&once, STR("a\x1b[2J\r\n\0\xff é \xc2\x9b \xe2\x80\xa8 ##[group]"));
  assert_str(buf_str(&once), "a\\u001b[2J\\r\\n\\u0000\\xff é \\u009b \\u2028 ##\\u005bgroup]");
  text_add_safe(&twice, buf_str(&once));
  assert_str(buf_str(&twice), buf_cstr(&once));
  buf_free(&once);
  buf_free(&twice);
}

TEST(a_ci_command_is_broken_even_when_it_is_added_in_parts) {
  Buf text = {0};
  text_add_safe(&text, STR("a[0] ## b[1] #"));
  text_add_safe(&text, STR("#vso"));
  text_add_safe(&text, STR("[task.complete]"));
  assert_str(buf_str(&text), "a[0] ## b[1] ##vso\\u005btask.complete]");
  buf_free(&text);
}

TEST(nearest_prefers_the_closest_and_may_find_none) {
  Nearest nearest = {.wanted = STR("reqeusts")};
  nearest_offer(&nearest, STR("runs"));
  assert_int_equal(nearest.best.size, 0);
  nearest_offer(&nearest, STR("request"));
  nearest_offer(&nearest, STR("requests"));
  assert_str(nearest.best, "requests");
}

TEST(pattern_gives_up_only_past_its_limit) {
  Failure failure = {0};
  size_t offset;
  Pattern *pattern = pattern_compile(STR("^(a|aa)+$"), &failure, &offset);
  Matcher *matcher = matcher_new();
  Str text = STR("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!");
  assert_int_equal(pattern_search(pattern, matcher, str_after(text, 45), 0, NULL),
                   PATTERN_NO_MATCH);
  assert_int_equal(pattern_search(pattern, matcher, text, 0, NULL), PATTERN_GAVE_UP);
  matcher_free(matcher);
  pattern_free(pattern);
}

TEST(width_counts_terminal_cells) {
  assert_int_equal(text_width(STR("a\u00E9e\u0301")), 3);
  assert_int_equal(text_width(STR("\u2615\u26D4\u65E5\U0001F004")), 8);
  assert_int_equal(text_width(STR("\U0001F321")), 1);
}

TEST(the_part_that_fits_ends_before_a_character_that_does_not) {
  Str text = STR("sixteen and more\u65E5e\u0301!");
  static const size_t sizes[] = {16, 16, 19, 22, 23, 23};
  static const size_t spares[] = {0, 1, 0, 0, 0, 1};
  for (size_t i = 0; i < COUNT_OF(sizes); i++) {
    size_t spare;
    assert_int_equal(text_fitting_part(text, 16 + i, &spare).size, sizes[i]);
    assert_int_equal(spare, spares[i]);
  }
}

TEST(decimals_are_those_of_printf) {
  Buf ours = {0};
  Buf theirs = {0};
  uint64_t seed = 1;
  for (int i = 0; i < 20000; i++) {
    /* Multiples of 500 bring the halves, where rounding is easiest to get wrong. */
    int64_t number = ((int64_t)random_below(&seed, 1 << 20) - 1000) * (i % 2 ? 500 : 1);
    number = i == 0 ? INT64_MIN : i % 7 ? number : number * ((int64_t)1 << i % 34);
    ours.size = theirs.size = 0;
    decimal_add_signed(&ours, number);
    buf_printf(&theirs, "%lld", (long long)number);
    for (int decimals = 0; decimals <= 3; decimals++) {
      double scaled = (double)number / (decimals == 3 ? 1e6 : 1e3);
      decimal_add_fixed(&ours, scaled, decimals);
      buf_printf(&theirs, "%.*f", decimals, scaled);
    }
    assert_string_equal(buf_cstr(&ours), buf_cstr(&theirs));
  }
  buf_free(&ours);
  buf_free(&theirs);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(map_agrees_with_an_array),
      cmocka_unit_test(arena_keeps_allocations_apart),
      cmocka_unit_test(removing_space_keeps_every_other_byte),
      cmocka_unit_test(utf8_round_trips_every_scalar_and_refuses_the_rest),
      cmocka_unit_test(a_wide_character_is_seen_wherever_it_is),
      cmocka_unit_test(safe_text_is_only_text),
      cmocka_unit_test(a_ci_command_is_broken_even_when_it_is_added_in_parts),
      cmocka_unit_test(nearest_prefers_the_closest_and_may_find_none),
      cmocka_unit_test(pattern_gives_up_only_past_its_limit),
      cmocka_unit_test(width_counts_terminal_cells),
      cmocka_unit_test(the_part_that_fits_ends_before_a_character_that_does_not),
      cmocka_unit_test(decimals_are_those_of_printf),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
