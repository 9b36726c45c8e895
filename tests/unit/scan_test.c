#include "unit.h"

#include <glob.h>
#include <jansson.h>

#include "base/io.h"
#include "base/limits.h"
#include "base/mem.h"
#include "scanning.h"
#include "json/compact.h"
#include "json/escape.h"
#include "json/plain.h"
#include "json/scan.h"

static JsonDoc doc;

/* From a block of the exact size, so that a sanitizer sees any read past the end. */
static ScanStatus status_of(Str text) {
  char *exact = mem_alloc(text.size);
  if (text.size)
    memcpy(exact, text.data, text.size);
  ScanStatus status = json_scan(&doc, (Str){exact, text.size});
  free(exact);
  return status;
}

TEST(agrees_with_jsontestsuite) {
  const char *source = getenv("MAGI_SOURCE");
  Buf pattern = {0};
  buf_printf(&pattern, "%s/../shared/data/jsontestsuite/[yni]_*.json", source ? source : "..");
  glob_t files;
  bool is_there = glob(buf_cstr(&pattern), 0, NULL, &files) == 0;
  buf_free(&pattern);
  if (!is_there)
    skip();
  for (size_t i = 0; i < files.gl_pathc; i++) {
    Buf text = {0};
    assert_true(io_read_file(files.gl_pathv[i], &text, &(Failure){0}));
    bool is_accepted = status_of(buf_str(&text)) == SCAN_OK;
    char verdict = strrchr(files.gl_pathv[i], '/')[1];
    if (verdict != 'i' && is_accepted != (verdict == 'y'))
      fail_msg("%s", files.gl_pathv[i]);
    buf_free(&text);
  }
  assert_true(files.gl_pathc > 200);
  globfree(&files);
}

static void add_choice(Buf *out, uint64_t *seed, const char *const *choices, size_t count) {
  buf_add(out, str_from(choices[random_below(seed, (uint32_t)count)]));
}

static void add_random_string(Buf *out, uint64_t *seed) {
  static const char *const pieces[] = {
      "a",   "b", "\\u0061", "\\n", "\\\"",           "\\\\",
      "\\/", "é", "€",       "😀",   "\\ud83d\\ude00", "plain text, 16 b"};
  buf_add_char(out, '"');
  for (uint32_t count = random_below(seed, 5); count > 0; count--)
    add_choice(out, seed, pieces, COUNT_OF(pieces));
  buf_add_char(out, '"');
}

static void add_random_value(Buf *out, uint64_t *seed, int depth) {
  static const char *const scalars[] = {"null",
                                        "true",
                                        "false",
                                        "0",
                                        "-0",
                                        "17",
                                        "-1.5e3",
                                        "2E-2",
                                        "9223372036854775807",
                                        "-9223372036854775808"};
  static const char *const spaces[] = {"", "", "", " ", "\r\n\t"};
  add_choice(out, seed, spaces, COUNT_OF(spaces));
  uint32_t kind = random_below(seed, depth ? 4 : 2);
  if (kind == 0) {
    add_choice(out, seed, scalars, COUNT_OF(scalars));
  } else if (kind == 1) {
    add_random_string(out, seed);
  } else {
    buf_add_char(out, kind == 2 ? '[' : '{');
    for (uint32_t count = random_below(seed, depth == 1 ? 30 : 4); count > 0; count--) {
      if (kind == 3) {
        add_random_string(out, seed);
        buf_add_char(out, ':');
      }
      add_random_value(out, seed, depth - 1);
      buf_add(out, count > 1 ? STR(",") : STR(""));
    }
    buf_add_char(out, kind == 2 ? ']' : '}');
  }
  add_choice(out, seed, spaces, COUNT_OF(spaces));
}

static void assert_same_value(const JsonNode *node, json_t *value, Arena *arena) {
  assert_non_null(node);
  int64_t integer;
  const char *key;
  json_t *member;
  if (json_is_object(value)) {
    json_object_foreach(value, key, member) {
      assert_same_value(json_member(node, key), member, arena);
    }
  } else if (json_is_array(value)) {
    assert_int_equal(node->count, json_array_size(value));
    for (size_t i = 0; i < node->count; i++)
      assert_same_value(json_element(node, i), json_array_get(value, i), arena);
  } else if (json_is_string(value)) {
    Str text = {json_string_value(value), json_string_length(value)};
    assert_true(str_equal(json_decoded(node, arena), text) && json_is_text(node, text));
  } else if (json_is_integer(value)) {
    assert_true(json_int64(node, &integer) && integer == json_integer_value(value));
  } else if (json_is_real(value)) {
    assert_true(json_double(node) == json_real_value(value));
  } else {
    assert_int_equal(node->type, json_is_null(value)   ? NODE_NULL
                                 : json_is_true(value) ? NODE_TRUE
                                                       : NODE_FALSE);
  }
}

/* What RFC 8259 allows and jansson does not. */
static bool is_known_deviation(const json_error_t *error) {
  return json_error_code(error) == json_error_numeric_overflow ||
         json_error_code(error) == json_error_null_byte_in_key ||
         strstr(error->text, "invalid Unicode");
}

static void compare_with_jansson(Str text) {
  size_t flags = JSON_DECODE_ANY | JSON_ALLOW_NUL;
  json_error_t error;
  json_t *value = json_loadb(text.data, text.size, flags, &error);
  if (!value && is_known_deviation(&error))
    return;
  if ((status_of(text) == SCAN_OK) != (value != NULL))
    fail_msg("%.*s", STR_ARG(text));
  if (!value)
    return;
  Arena arena = {0};
  json_scan(&doc, text);
  assert_same_value(doc.nodes, value, &arena);
  json_t *strict = json_loadb(text.data, text.size, flags | JSON_REJECT_DUPLICATES, &error);
  assert_int_equal(doc.repeated != NULL, strict == NULL);

  Buf compact = {0};
  json_add_compact(&compact, doc.nodes);
  assert_int_equal(compact.size, json_compact_size(doc.nodes));
  assert_int_equal(json_scan(&doc, buf_str(&compact)), SCAN_OK);
  assert_false(doc.nodes->flags & NODE_SPACED);
  assert_same_value(json_clone(doc.nodes, arena_alloc(&arena, json_clone_size(doc.nodes))), value,
                    &arena);
  buf_free(&compact);
  arena_free(&arena);
  json_decref(strict);
  json_decref(value);
}

TEST(agrees_with_jansson_on_random_and_damaged_documents) {
  uint64_t seed = 7;
  for (int round = 0; round < 5000; round++) {
    Buf text = {0};
    add_random_value(&text, &seed, 3);
    compare_with_jansson(buf_str(&text));
    /* Never a NUL, which jansson passes over after a number. */
    text.data[random_below(&seed, (uint32_t)text.size)] = (char)(1 + random_below(&seed, 255));
    compare_with_jansson(buf_str(&text));
    buf_free(&text);
  }
}

/* Another scalar, a wrong byte, or a cut. */
static void add_variant(Buf *out, uint64_t *seed, Str text) {
  json_scan(&doc, text);
  const JsonNode *node = &doc.nodes[random_below(seed, doc.nodes->span)];
  buf_add(out, str_between(text.data, node->text));
  add_random_value(out, seed, 0);
  buf_add(out, str_between(node->text + node->size, text.data + text.size));
  uint32_t location = random_below(seed, (uint32_t)out->size);
  uint32_t damage = random_below(seed, 4);
  if (damage == 0)
    out->data[location] = (char)random_below(seed, 256);
  else if (damage == 1)
    out->size = location + 1;
}

/* An object, alone or twice in an array, and sometimes with room after it for whole blocks. */
static void add_templated(Buf *out, uint64_t *seed) {
  Buf object = {0};
  buf_add(&object, STR("{\"a\":"));
  add_random_value(&object, seed, 3);
  buf_add(&object, STR(",\"a key that is longer than two blocks\":1}"));
  if (random_below(seed, 3))
    buf_add(out, buf_str(&object));
  else
    buf_printf(out, "[[%.*s,%.*s]]", STR_ARG(buf_str(&object)), STR_ARG(buf_str(&object)));
  buf_free(&object);
}

/* One doc meets them all, so its templates branch, and are given up when there are too many. */
TEST(a_template_never_changes_the_outcome) {
  uint64_t seed = 11;
  int fits = 0;
  JsonDoc used = {0};
  for (int round = 0; round < 2000; round++) {
    Buf text = {0};
    add_templated(&text, &seed);
    scan_often(&used, buf_str(&text));
    for (int i = 0; i < 16; i++) {
      Buf variant = {0};
      add_variant(&variant, &seed, buf_str(&text));
      buf_printf(&variant, "%*s", (int)random_below(&seed, 2) * 2 * SCAN_ROOM, "");
      char *exact = mem_resize(variant.data, variant.size, 1);
      uint32_t misses = used.misses;
      if (!scans_like_a_new_doc(&used, (Str){exact, variant.size}))
        fail_msg("%.*s\nafter\n%.*s", (int)variant.size, exact, STR_ARG(buf_str(&text)));
      fits += used.end && used.nodes->type == NODE_OBJECT && !used.repeated &&
              used.nodes->span <= TEMPLATE_NODES && used.misses == misses;
      free(exact);
    }
    buf_free(&text);
  }
  json_doc_free(&used);
  assert_true(fits > 1000);
}

TEST(objects_of_several_forms_fit_templates_in_any_order) {
  const char *const forms[] = {"{\"id\":1,\"result\":null}", "{\"id\":2,\"result\":{}}",
                               "{\"id\":3,\"result\":{\"a\":[1]}}", "{\"method\": \"m\"}"};
  JsonDoc used = {0};
  for (size_t i = 0; i < COUNT_OF(forms); i++)
    scan_often(&used, str_from(forms[i]));
  uint32_t misses = used.misses;
  Buf all = {0};
  for (size_t i = 0; i < 3 * COUNT_OF(forms); i++) {
    assert_true(scans_like_a_new_doc(&used, str_from(forms[i % COUNT_OF(forms)])));
    buf_printf(&all, "%c%s", i ? ',' : '[', forms[i % COUNT_OF(forms)]);
  }
  assert_int_equal(used.misses, misses);
  buf_add_char(&all, ']');
  assert_true(scans_like_a_new_doc(&used, buf_str(&all)));
  assert_true(used.misses - misses < COUNT_OF(forms));
  buf_free(&all);
  json_doc_free(&used);
}

TEST(integers_of_every_length_are_read) {
  int64_t wanted = 0;
  for (size_t size = 1; size <= 19; size++) {
    Str digits = {"1928374650918273645", size};
    wanted = wanted * 10 + (digits.data[size - 1] - '0');
    int64_t integer;
    assert_int_equal(json_scan(&doc, digits), SCAN_OK);
    assert_true(json_int64(doc.nodes, &integer) && integer == wanted);
  }
}

TEST(every_prefix_of_a_container_is_incomplete) {
  Str text = STR("{\"a\\u00e9\" : [1.5e+3, -0, true, false, null, \"é😀\\n\", {}]}");
  for (size_t size = 0; size < text.size; size++)
    assert_int_equal(status_of((Str){text.data, size}), SCAN_INCOMPLETE);
  assert_int_equal(status_of(text), SCAN_OK);
}

TEST(plain_bytes_end_at_any_other_byte_in_any_place) {
  char text[48];
  for (int byte = 0; byte < 256; byte++) {
    for (size_t at = 0; at < sizeof text; at++) {
      memset(text, 'a', sizeof text);
      text[at] = (char)byte;
      bool is_plain = byte >= 0x20 && byte < 0x80 && byte != '"' && byte != '\\';
      const char *end = text + sizeof text - 3;
      const char *expected = is_plain ? end : MIN_OF(text + at, end);
      assert_ptr_equal(json_skip_plain(text, end), expected);
    }
  }
}

TEST(problems_have_a_cause_and_a_place) {
  static const struct {
    const char *text, *problem;
    ptrdiff_t at;
  } cases[] = {
      {"[1, ]", "trailing comma", 2},
      {"{\"a\":NaN}", "JSON has no NaN or Infinity", 5},
      {"[01]", "a number has a leading zero", 2},
      {"\"a\nb\"", "the line ends inside a string", 2},
      {"\"a\xff\"", "invalid UTF-8", 2},
      {"{} x", "more text follows the JSON value", 3},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    assert_int_not_equal(json_scan(&doc, str_from(cases[i].text)), SCAN_OK);
    assert_string_equal(doc.problem, cases[i].problem);
    assert_int_equal(doc.problem_at - cases[i].text, cases[i].at);
  }
}

TEST(pointers_and_depth) {
  assert_int_equal(json_scan(&doc, STR("{\"x\":0,\"a/\\u007e\":[[],{\"\":7}]}")), SCAN_OK);
  Buf pointer = {0};
  json_add_pointer(&pointer, doc.nodes, &doc.nodes[doc.nodes->span - 1]);
  assert_str(buf_str(&pointer), "/a~1~0/1/");
  assert_int_equal(doc.nodes->depth, 3);
  buf_free(&pointer);
}

TEST(nesting_is_limited_to_a_frame_and_its_record) {
  for (size_t depth = LIMIT_NESTING + 1; depth <= LIMIT_NESTING + 2; depth++) {
    char text[2 * (LIMIT_NESTING + 2)];
    memset(text, '[', depth);
    memset(text + depth, ']', depth);
    assert_int_equal(status_of((Str){text, 2 * depth}),
                     depth == LIMIT_NESTING + 1 ? SCAN_OK : SCAN_OVER_LIMIT);
  }
}

TEST(strings_are_written_so_that_they_read_back) {
  Buf out = {0};
  json_add_string(&out, STR("a\"\\\n\x01\0é\xff"));
  assert_str(buf_str(&out), "\"a\\\"\\\\\\n\\u0001\\u0000é\\ufffd\"");
  buf_free(&out);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(agrees_with_jsontestsuite),
      cmocka_unit_test(agrees_with_jansson_on_random_and_damaged_documents),
      cmocka_unit_test(a_template_never_changes_the_outcome),
      cmocka_unit_test(objects_of_several_forms_fit_templates_in_any_order),
      cmocka_unit_test(integers_of_every_length_are_read),
      cmocka_unit_test(every_prefix_of_a_container_is_incomplete),
      cmocka_unit_test(plain_bytes_end_at_any_other_byte_in_any_place),
      cmocka_unit_test(problems_have_a_cause_and_a_place),
      cmocka_unit_test(pointers_and_depth),
      cmocka_unit_test(nesting_is_limited_to_a_frame_and_its_record),
      cmocka_unit_test(strings_are_written_so_that_they_read_back),
  };
  int failures = cmocka_run_group_tests(tests, NULL, NULL);
  json_doc_free(&doc);
  return failures;
}
