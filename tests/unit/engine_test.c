/* What the rule language means: small packs run over small inputs. */
#include "packs.h"

#include "base/limits.h"
#include "json/template.h"

TEST(paths_are_found_anew_when_a_run_of_like_frames_ends) {
  Buf input = {0};
  const char *const odd_ones[] = {"{\"a\":{\"k\":2},\"b\":{\"j\":0,\"k\":1}}",
                                  "{\"a\":{\"k\":1},\"b\":{\"j\":0,\"k\":\"1\"}}",
                                  "{\"a\":{\"k\":1},\"b\":{\"k\":3,\"j\":1}}",
                                  "{\"a\":{\"j\":1},\"b\":{\"j\":0,\"k\":1}}",
                                  "{\"a\":{\"k\":[1]},\"b\":{\"j\":0,\"k\":1}}",
                                  "{\"a\":{\"k\":1.0},\"b\":{\"j\":0,\"k\":-1}}"};
  for (size_t i = 0; i < COUNT_OF(odd_ones); i++) {
    for (int like = 0; like < 2 * TEMPLATE_MISSES; like++)
      buf_add(&input, STR("{\"a\":{\"k\":1},\"b\":{\"j\":0,\"k\":1}}\n"));
    buf_printf(&input, "%s\n", odd_ones[i]);
  }
  assert_messages(
      "event part on frame { emit part with .a emit part with .b } "
      "on part { if not (. is {k: number} and .k == 1) { report r \"{json(.k ?? null)}\" } }",
      buf_cstr(&input), "2; \"1\"; 3; null; [1]; -1");
  buf_free(&input);
}

TEST(a_key_has_none_of_the_members_of_its_value) {
  Buf input = {0};
  for (int like = 0; like < 2 * TEMPLATE_MISSES; like++)
    buf_add(&input, STR("{\"a\":{\"k\":1}}\n"));
  assert_messages(
      "event part on frame { for key, value in . { emit part with key emit part with value } } "
      "on part { expect (has .k) == (. is object) else r }",
      buf_cstr(&input), "");
  buf_free(&input);
}

static const char sample[] =
    "{\"n\":3,\"s\":\"h\\u00e9 Yo\",\"z\":null,\"a\":[1,[2],{\"k\":3}],\"o\":{\"x\":1,\"y\":[2.0]},"
    "\"p\":{\"y\":[2],\"x\":1},\"big\":18446744073709551617,\"big2\":18446744073709551616,"
    "\"e\":\"\\ud83d\\ude00\",\"e1\":\"\\ud83d\",\"e2\":\"\\ude00\",\"a/b\":7}";

static const char *const expressions[][2] = {
    {"1 + 2 * 3 - -1", "8"},
    {"[7 / 2, 7 % 2, 7.5 / 2, 1 / 0, .n + .s]", "[3,1,3.75,absent,absent]"},
    {"9223372036854775807 + 1 > 9223372036854775807 - 2000", "true"},
    {"[.n, .z, .none, .none.deeper, .n.x, .[\"a/b\"]]", "[3,null,absent,absent,absent,7]"},
    {"[.a[0], .a[-1].k, .a[3], .a[1][0], .o[\"x\"]]", "[1,3,absent,2,1]"},
    {"[.a[1:], .a[:-2], .s[4:], .a[5:1]]", "[[[2],{\"k\":3}],[1],\"Yo\",[]]"},
    {"[1 == 1.0, 1 == \"1\", .o == .p, .a[1] == [2], null == .z]", "[true,false,true,true,true]"},
    {"[.big == .big2, .big > .big2, .big > 1, .big == .big]", "[false,true,true,true]"},
    {"[.none == .none, .none != 1, .none < 1, not .none, not 0]", "[false,true,false,true,false]"},
    {"[has .z, has .none, .z ?? 1, .none ?? 1]", "[true,false,null,1]"},
    {"[1 in .a, 2 in .a, \"x\" in .o, 3 not in [1, 2]]", "[true,false,true,true]"},
    {"[.s ~ '^h. ', .n ~ '3', \"a\\n\" ~ '^a$']", "[true,false,false]"},
    {"[x * 2 for x in range(0, 40) if x % 19 == 1] + [0]", "[2,40,78,0]"},
    {"[k for k, v in .o]", "[\"x\",\"y\"]"},
    {"[any x in .a: x == 1, all x in .a: x == 1, all x in .none: false]", "[true,false,true]"},
    {"first x in range(5, 9000000000000000000): x % 4 == 0", "8"},
    {"if .z then 1 else if .n then 2 else 3", "2"},
    {"[len(.s), bytes(.s), len(.a), len(.n), depth(.), type(.a)]", "[5,6,3,absent,3,\"array\"]"},
    {"[lower(.s), trim(\" a \"), without_space(.s)]", "[\"hé yo\",\"a\",\"héYo\"]"},
    {"[join(split(\"a,,b\", \",\"), \"+\"), number(\"12\"), number(\" 1\")]",
     "[\"a++b\",12,absent]"},
    {"[starts_with(.s, \"h\"), ends_with(.s, \"h\"), contains(.s, \" \")]", "[true,false,true]"},
    {"[sum(.a), min(2, .none), max(2, 3), index_of(.a, [2])]", "[1,2,3,1]"},
    {"[distinct([1, \"1\", [1]]), distinct([.o, .p]), distinct([2, 2.0])]", "[true,false,false]"},
    {"hash(hash(absent, .e1), .e2) == hash(absent, .e)", "true"},
    {"hash(absent, \"ab\") == hash(absent, \"ba\")", "false"},
    {"[fingerprint(.o) == fingerprint(.p), fingerprint(.o, .o.x) == fingerprint(.p)]",
     "[true,false]"},
    {"fingerprint(.o, .o.y, .none) == fingerprint(.p, .p.y)", "true"},
    {"[\"a\" + \"b\", .s + \"!\"]", "[\"ab\",\"hé Yo!\"]"},
    {"[timestamp(x) for x in ['1970-01-02', '1970-01-01T01:00:01.5+01:00', '1970-01-01t00:01z',"
     "'1970-01-01 00:00:00,0000019-0030', '2024-02-29T00:00:00Z']]",
     "[86400000000,1500000,60000000,1800000001,1709164800000000]"},
    {"[x for x in ['2023-02-29', '2023-00-10', '2023-01-00', '2023-1-1', '2023-01-01T24:00', '',"
     "'2023-01-01T10:00:00.', '2023-01-01T10:00+1', '2023-01-01T10:00Z '] if has timestamp(x)]",
     "[]"},
    {"pair(1, pair(2, 3))", "[1,[2,3]]"},
    {"[form, frame_number, side, time]", "[\"document\",1,absent,absent]"},
    {"[.o.y[0] is integer, .none is any, .o is closed {x: 1}, .o is {*: 1 | array}]",
     "[true,false,false,true]"},
};

TEST(expressions_have_their_values) {
  for (size_t i = 0; i < COUNT_OF(expressions); i++) {
    Buf body = {0};
    buf_printf(&body, "func pair(a, b) = [a, b] on frame { report r \"{%s}\" }", expressions[i][0]);
    assert_messages(buf_cstr(&body), sample, expressions[i][1]);
    buf_free(&body);
  }
}

static const char *const handlers[][2] = {
    {"expect .none == 1 else r expect not .none > 1 else r expect .s < 1 else r", ""},
    {"expect .none == 1 and false else r \"a\" expect .none == 1 or false else r \"b\"", "a"},
    {"expect .none else r", "R"},
    {"require false else r \"a\" then { report r \"b\" } report r \"c\"", "a; b"},
    {"t[1].a[2, \"x\"].b = 5 report r \"{t[1].a[[2, \"x\"]].b} {t[\"1\"]} {len(t)}\"",
     "5 absent 1"},
    {"t[1].a[.none].b = 5 t[2] = .none let x = t[3] x.a = 1 report r \"{len(t)}\"", "0"},
    {"t[1] = {a: 1} v = t[1] v.a += 1 report r \"{t[1].a}\" delete t[1] t[2] = {} report r \"{v}\"",
     "2; absent"},
    {"t[1] = {a: 1} v = t[1] delete v t[1] = t[1] report r \"{t[1].a}\"", "1"},
    {"v = .s let old = v v = 1 v -= 3 report r \"{old} {v}\"", "hé Yo -2"},
    {"push v, 1 push v, 2 let old = v splice v, 0, 1, [7, 8] report r \"{old} {v}\"",
     "[1,2] [7,8,2]"},
    {"v = .a push v, {k: 4} v[-1].k += 1 report r \"{len(v)} {v[2].k} {v[-1].k}\"", "4 3 5"},
    {"t[2] = 1 t[\"\"] = 2 t[1, 2] = 3 for k, x in t { delete t report r \"{json(k)}={x}\" }",
     "2=1; \"\"=2; [1,2]=3"},
    {"let total = 0 for x in range(1, 9) { total += x if x == 3 { report r \"{total}\" return } }",
     "6"},
    {"expect . is {o: {y: [string]}} else r", "o.y[0] must be a string, not 2"},
    {"expect . is {o: {w: any}} else r", "o.w is missing"},
    {"expect .o is {w: any} | {v: any} else r", "o.w is missing, and so is v"},
    {"expect .none is object else r", "none is missing"},
    {"expect .o is closed {x: number} else r", "o.y is not allowed here"},
    {"expect .n is \"a\" | null | boolean else r", "n must be \"a\", null or a boolean, not 3"},
    {"expect .o is {x: 2, w: any} | {x: 1, y: null} else r", "o.y must be null, not [2.0]"},
    {"expect . is {n: integer where . > 3} else r",
     "n must be an integer that is more than 3, not 3"},
    {"expect . is {a: array where len(.) > 0 and .[0] == 2} else r",
     "a must be an array that meets the rule pack's condition `len(.) > 0 and .[0] == 2`, not "
     "[1,[2],{\"k\":3}]"},
    {"expect . is {z: (string where . != \"\") | 1} else r",
     "z must be a string that is not empty or 1, not null"},
    {"expect . is {n: integer where . % 2 == 0 as \"an even number\"} else r",
     "n must be an even number, not 3"},
    {"expect .o is {x: 2} | ({y: any, x: 3 | 2} | {x: 4, w: any}) else r",
     "o.x must be 2, 3 or 4, not 1"},
    {"v = \"a\" let old = v v = v + \"b\" v += .s t[1] += \"c\" report r \"{old} {v} {t[1]}\"",
     "a abhé Yo c"},
    {"let text = absent text += \"a\" text += .s v = 1 v += .s report r \"{text} {v}\"",
     "ahé Yo 1"},
    {"t[1] = 1 t[2] = 2 t[3] = 3 for k, x in t { delete t[k] t[3] = 0 t[k + 5] = 0\n"
     "report r \"{x}\" }",
     "1; 2; 3"},
    {"for i in range(0, 4) { t[i] = i } for k, x in t { delete t[k] t[k + 9] = 0 report r \"{x}\" "
     "}",
     "0; 1; 2; 3"},
};

TEST(statements_have_their_effects) {
  for (size_t i = 0; i < COUNT_OF(handlers); i++) {
    Buf body = {0};
    buf_printf(&body, "table t var v at end { t[0] = 0 v = 0 } on frame { %s }", handlers[i][0]);
    assert_messages(buf_cstr(&body), sample, handlers[i][1]);
    buf_free(&body);
  }
}

TEST(handlers_run_in_order_whichever_way_they_are_selected) {
  assert_messages("var v = \"\" const both = [\"a\"] + [\"b\"]\n"
                  "on .k == \"b\" { v = \"{v}1\" } on frame { v = \"{v}2\" }\n"
                  "on .n > 1 and .k in both and .n < 3 { v = \"{v}3\" }\n"
                  "on backend .k == \"a\" { v = \"{v}4\" } at end { report r \"{v}\" }",
                  "{\"direction\":\"client\",\"frame\":{\"k\":\"a\",\"n\":1}}\n"
                  "{\"direction\":\"client\",\"frame\":{\"k\":\"b\",\"n\":2}}\n"
                  "{\"direction\":\"backend\",\"frame\":{\"k\":\"\\u0061\",\"n\":3}}\n",
                  "212324");
}

static void assert_place(Location location, uint64_t frame, uint64_t line, uint32_t column) {
  assert_int_equal(location.frame, frame);
  assert_int_equal(location.line, line);
  assert_int_equal(location.column, column);
}

TEST(an_inner_value_keeps_its_position) {
  check("var last event item on frame { for x in .items { emit item with x } }\n"
        "on item { let before = last expect .seq == last + 1 else r see before \"b\" last = .seq }",
        "{\"items\": [\n  {\"seq\": 1},\n  {\"é\": 0, \"seq\": 3}\n]}");
  assert_int_equal(result.findings.count, 1);
  const Finding *finding = result.findings.items;
  assert_place(finding->location, 1, 3, 19);
  assert_int_equal(finding->end_column, 20);
  assert_str(finding->pointer, "/items/1/seq");
  assert_str(finding->excerpt.text, "{\"é\": 0, \"seq\": 3}");
  assert_int_equal(finding->excerpt.start, 17);
  assert_place(finding->related[0].location, 1, 2, 11);
}

static const char two_sides[] = "{\"direction\":\"client\",\"frame\":{\"id\":1}}\n"
                                "{\"direction\":\"backend\",\"frame\":{\"id\":2}}\n";

TEST(a_finding_can_be_placed_blamed_and_lowered) {
  check("table open on client { open[.id] = {} }\n"
        "on backend { report r at open[1] blame backend as note see open[2] \"no\", .id \"yes\" }",
        two_sides);
  const Finding *finding = result.findings.items;
  assert_place(finding->location, 1, 1, 31);
  assert_int_equal(finding->side, SIDE_BACKEND);
  assert_int_equal(finding->severity, SEVERITY_NOTE);
  assert_int_equal(finding->related_count, 1);
  assert_place(finding->related[0].location, 2, 2, 38);
}

TEST(a_stored_frame_is_emitted_as_its_sender_sent_it) {
  assert_messages("var kept event late on client { kept = . } on backend { emit late with kept }\n"
                  "on client late { report r \"{side} {.id}\" }",
                  two_sides, "client 1");
  assert_place(result.findings.items->location, 1, 1, 31);
}

TEST(a_waiver_sees_its_target) {
  assert_messages("waive r when target == 1 on frame { report r \"{.id}\" at .id }", two_sides,
                  "2");
}

TEST(state_is_kept_for_each_scope) {
  assert_messages("state per record.child var n on frame { n += 1 }\n"
                  "at end { if n { report r \"{n}\" } }",
                  "{\"direction\":\"client\",\"child\":\"a\",\"frame\":{}}\n"
                  "{\"direction\":\"client\",\"child\":\"b\",\"frame\":{}}\n"
                  "{\"direction\":\"client\",\"child\":\"a\",\"frame\":{}}\n",
                  "2; 1");
}

TEST(only_a_tested_condition_counts_as_exercised) {
  check("rule s error \"S\" on frame { expect .x > 0 else s }", "{\"x\":1}\n{}\n{\"x\":0}\n");
  const RuleTally *tally = result_tally(&result, STR("p/s"));
  assert_int_equal(tally->exercised, 2);
  assert_int_equal(tally->found, 1);
}

TEST(a_cut_lists_what_was_left_open) {
  assert_messages("var v on frame { v = 1 } at end { report r at v }",
                  "{\"magitap\":1}\n{\"t\":1,\"direction\":\"client\",\"frame\":{}}\n",
                  "the trace is cut short: it was checked as far as it goes");
  assert_str(result.findings.items->related[0].message, "left open: R");
}

TEST(findings_past_the_limit_are_only_counted) {
  for (int extra = 0; extra <= 1; extra++) {
    check(extra ? "on frame { for i in range(0, 1001) { report r } }"
                : "on frame { for i in range(0, 1000) { report r } }",
          sample);
    assert_int_equal(result.findings.count, LIMIT_FINDINGS_PER_RULE);
    assert_int_equal(result_tally(&result, STR("p/r"))->omitted[SEVERITY_ERROR], extra);
  }
}

static void assert_limit(const char *body, const char *limit) {
  check(body, sample);
  assert_int_equal(result.status, CHECK_FAILED);
  assert_non_null(strstr(result.failure.message, limit));
}

TEST(passing_a_limit_fails_the_check) {
  assert_limit("on frame { let x = range(0, 9007199254740992) }", "state is over its limit");
  assert_limit(
      "on \"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!\" ~ '^(a|aa)+$' { }",
      "input:1: a rule's pattern is over the match limit");
  assert_limit("on frame { for i in range(0, 9000000000000000000) { } }", "20,000,000 steps");
  assert_messages("on frame { for i in range(0, 19000000) { } }", sample, "");
  Buf calls = {0};
  buf_add(&calls, STR("on f0() { } func f60() = 1"));
  for (int i = 0; i < 60; i++)
    buf_printf(&calls, " func f%d() = f%d() + f%d()", i, i + 1, i + 1);
  assert_limit(buf_cstr(&calls), "20,000,000 steps");
  buf_free(&calls);
  assert_messages("on frame { let x = 1 for i in range(0, 8) { x = [x] } }", sample, "");
  assert_limit("on frame { let x = 1 for i in range(0, 9) { x = [x] } }", "nesting limit of 8");
}

static void check_nested(const char *pack, const char *leaf) {
  Buf input = {0};
  buf_add(&input, STR("{\"a\":"));
  for (int i = 0; i < 1000; i++)
    buf_add_char(&input, '[');
  buf_add(&input, str_from(leaf));
  for (int i = 0; i < 1000; i++)
    buf_add_char(&input, ']');
  buf_add(&input, STR("}\n"));
  check(pack, buf_cstr(&input));
  buf_free(&input);
}

TEST(shapes_recurse_through_members_and_elements) {
  assert_messages("shape Term = integer | Sum shape Sum { terms: [Term] }\n"
                  "on frame { expect . is Sum else r }",
                  "{\"terms\":[1,{\"terms\":[]}]}\n{\"terms\":[1,{\"terms\":[true]}]}\n",
                  "terms[1].terms[0] must be an integer or an object, not true");
  const char *pack = "shape N = integer | [N] on frame { expect .a is N else r \"bad\" }";
  check_nested(pack, "1");
  assert_found("fits", "");
  check_nested(pack, "null");
  assert_found("does not fit", "bad");
  check_nested("shape N = [N] | [[[[[[[[[[string]]]]]]]]]] on frame { expect .a is N else r }", "");
  assert_non_null(strstr(result.failure.message, "nesting limit of 10,000 types"));
}

TEST(a_large_container_reads_the_same_with_an_index) {
  Buf input = {0};
  for (int frame = 0; frame < 3; frame++) {
    buf_add(&input, STR("{\"o\":{\"k7\":-1"));
    for (int i = 0; i < 100; i++)
      buf_printf(&input, ",\"\\u006b%d\":%d", i, i + frame);
    buf_add(&input, STR("},\"a\":[[-1]"));
    for (int i = 0; i < 100; i++)
      buf_printf(&input, ",[%d]", i + frame);
    buf_add(&input, STR("]}\n"));
  }
  assert_messages("var v on frame { v = . report r \"{len([i for i in range(0, 200)\n"
                  "if .o['k' + json(i)] == .a[i + 1][0] and v.o['k' + json(i)] == v.a[i + 1][0]\n"
                  "and v.a[i + 1][0] == i + frame_number - 1])} {'a' in .o} {'z' in .o}\" }",
                  buf_cstr(&input), "100 false false; 100 false false; 100 false false");
  buf_free(&input);
}

TEST(a_named_secret_shows_in_no_part_of_a_finding) {
  check("on describe { mark secret(.key) } on frame { report r \"{.key} {.}\" at .n }",
        "{\"key\":\"opensesame0451\",\"n\":1}");
  assert_null(str_find(result.findings.items->message, STR("sesame")));
  assert_null(str_find(result.findings.items->excerpt.text, STR("sesame")));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(paths_are_found_anew_when_a_run_of_like_frames_ends),
      cmocka_unit_test(a_key_has_none_of_the_members_of_its_value),
      cmocka_unit_test(expressions_have_their_values),
      cmocka_unit_test(statements_have_their_effects),
      cmocka_unit_test(handlers_run_in_order_whichever_way_they_are_selected),
      cmocka_unit_test(an_inner_value_keeps_its_position),
      cmocka_unit_test(a_finding_can_be_placed_blamed_and_lowered),
      cmocka_unit_test(a_stored_frame_is_emitted_as_its_sender_sent_it),
      cmocka_unit_test(a_waiver_sees_its_target),
      cmocka_unit_test(state_is_kept_for_each_scope),
      cmocka_unit_test(only_a_tested_condition_counts_as_exercised),
      cmocka_unit_test(a_cut_lists_what_was_left_open),
      cmocka_unit_test(findings_past_the_limit_are_only_counted),
      cmocka_unit_test(passing_a_limit_fails_the_check),
      cmocka_unit_test(shapes_recurse_through_members_and_elements),
      cmocka_unit_test(a_large_container_reads_the_same_with_an_index),
      cmocka_unit_test(a_named_secret_shows_in_no_part_of_a_finding),
  };
  return cmocka_run_group_tests(tests, NULL, release);
}
