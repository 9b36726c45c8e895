/* The mistakes in a pack that are found when it loads. */
#include "packs.h"

#include "base/limits.h"

/* What is said of a pack with `body` from its second line on; "" if nothing. */
static const char *said_of(const char *body) {
  Buf text = {0};
  buf_printf(&text, "pack p \"Test\" detect true rule r error \"R\" on frame { report r }\n%s",
             body);
  const char *said = load((const char *[]){buf_cstr(&text), NULL});
  buf_free(&text);
  return said;
}

static size_t count_said(const char *said) {
  size_t count = 0;
  for (; (said = strstr(said, "/p.rules:")); said++)
    count++;
  return count;
}

TEST(a_mistake_is_shown_under_its_line) {
  assert_non_null(strstr(said_of("table requests\non frame { \"é\" }"),
                         "p.rules:3:12: expected a statement, found a string"));
  assert_string_equal(
      strstr(said_of("table requests\non .x == \"é\" { reqests[1] = 2 }"), "p.rules"),
      "p.rules:3:16: unknown name 'reqests'; did you mean 'requests'?\n"
      "    3 | on .x == \"é\" { reqests[1] = 2 }\n"
      "      |                ^~~~~~~");
}

TEST(all_mistakes_are_reported_and_none_twice) {
  const char *said = said_of("func f(x) = x + )\n"
                             "shape S { a string }\n"
                             "on f(1, 2) and . is S and unknown { report s }\n"
                             "on frame { let y = \"a\" - 1 }\n"
                             "on frame { ! }\n"
                             "on .a ~ '(' { }");
  static const char *const places[] = {
      ":2:17:", ":3:13:", ":4:27:", ":4:44:", ":5:20:", ":6:12:", ":7:"};
  for (size_t i = 0; i < COUNT_OF(places); i++)
    assert_non_null(strstr(said, places[i]));
  assert_int_equal(count_said(said), COUNT_OF(places));
}

static const char *const mistakes[][2] = {
    {"tabel t", "2:1: expected a declaration such as 'table', found 'tabel'"},
    {"on frame {", "expected '}', found the end of the file"},
    {"on frame { let x = \"abc }", "2:20: this string does not end on its line"},
    {"on frame { let x = \"\\d\" }", "2:21: unknown escape"},
    {"on .a && .b { }", "unexpected character '&'"},
    {"on 1 < .a < 3 { }", "comparisons do not chain"},
    {"on frame { let x = 99999999999999999999 }", "this number is too large"},
    {"on frame { let in = 1 }", "expected a name that is no keyword"},
    {"on frame { expect .a }", "expected 'else' and the rule that is broken"},
    {"rule s fatal \"S\"", "expected 'error', 'warning' or 'note'"},
    {"rule r note \"R\"", "'r' is declared already"},
    {"on frame { report trace/cutt }", "unknown rule 'trace/cutt'; did you mean 'trace/cut'?"},
    {"table t on t[1] { }", "2:7: nothing writes 't'"},
    {"var v on frame { delete v }", "nothing writes 'v'"},
    {"table t on t[1].lvie { t[1].live = true }", "the field 'lvie'; did you mean 'live'?"},
    {"table t on frame { t[1] = {a: 1} let row = t[1] if row.b { } }", "the field 'b'"},
    {"event e on e { }", "nothing emits 'e'"},
    {"on client farme { }", "unknown event 'farme'; did you mean 'frame'?"},
    {"on .a ~ 'ab(c' { }", "2:14: bad pattern: missing closing parenthesis"},
    {"on .a ~ .b { }", "a pattern must be a constant string"},
    {"on .a is strnig { }", "unknown type 'strnig'; did you mean 'string'?"},
    {"on lenn(.a) { }", "unknown function 'lenn'; did you mean 'len'?"},
    {"on len(.a, 1) { }", "'len' takes 1 argument, not 2"},
    {"func f(x) = g(x) func g(x) = f(x)", "'f' leads back to itself"},
    {"event e on frame { emit e } on e { emit e }", "'e' leads back to itself"},
    {"shape S { a: tolerated null }", "only an alternative is tolerated"},
    {"on unlisted(., \"S\") { }", "this takes a value, and then the name of a shape"},
    {"on unlisted(., S) { }", "unknown type 'S'"},
    {"shape S = S | null", "'S' leads back to itself"},
    {"shape S = { a: T } | T shape T = S", "'S' leads back to itself"},
    {"shape S { a: any where record is S }", "'S' leads back to itself"},
    {"shape S { a: T, b: any where record is T } shape T = [S]", "'S' leads back to itself"},
    {"proc p() { } on p() { }", "'p' is a proc, which gives no value"},
    {"func f() = 1 on frame { f() }", "'f' is a func, so this does nothing"},
    {"proc p(x) { x = 1 }", "a parameter or loop variable cannot be assigned"},
    {"const c = .a", "this must be a literal"},
    {"const c = 1 on frame { c = 2 }", "only a var, a table"},
    {"on frame { return report r }", "this follows a return"},
    {"on frame { emit frame }", "a built-in event cannot be emitted"},
    {"on frame { report r blame \"server\" }", "blame client, backend, peer or null"},
    {"on frame { report r as \"fatal\" }", "a severity is error, warning or note"},
    {"on frame { mark label(\"x\") }", "this mark belongs in 'on describe'"},
    {"var v = 1 on describe v { }", "2:23: 'on describe', like the ids of an exchange, sees one"},
    {"var v = 1 func f() = v detect f()", "2:22: 'detect' sees one frame alone"},
    {"use jsonrcp", "unknown pack 'jsonrcp'; did you mean 'jsonrpc'?"},
    {"use p", "packs cannot use each other in a circle"},
    {"pack q \"Q\"", "this is pack 'p' already"},
    {"on frame { let x = \"a\" + 1 }", "a string and a number cannot be added"},
    {"var t = \"\" on t * 2 > 1 { }", "this is a string where a number is needed"},
    {"on len(.a) > \"3\" { }", "a number and a string cannot be put in order"},
    {"on starts_with(len(.a), \"1\") { }", "this is a number where a string is needed"},
    {"on \"a\" in \"abc\" { }", "where a list or an object or a table is needed"},
    {"on side.name { }", "this is a string where an object or a table is needed"},
    {"record R { live } table t of R on frame { t[1] = {lvie: 1} t[1].live = 1 }",
     "the record R has no field 'lvie'; did you mean 'live'?"},
    {"record A { a, b: table of B } record B { c } var v: A proc p(x) { x.a = 1 }\n"
     "on frame { v.a = 1 v.b[1].c = 1 p(v.b[1]) }",
     "the record B has no field 'a'"},
    {"record R { a } table t on frame { t[1].a = 1 t[1].b = 1 }", "no record has the field 'b'"},
    {"record Run { } table t of Rnu on frame { t[1] = {} }", "did you mean 'Run'?"},
    {"export on frame { }", "only what has a name can be exported"},
    {"lasting const c = 1", "only a var or a table can be lasting"},
    {"late var v = 1", "only a handler can be early or late"},
    {"methods M { server request \"a\" }", "expected 'client', 'backend' or 'either'"},
    {"methods M { client request \"a\", \"a\" }", "this method is listed already"},
    {"methods M { client request \"a\" } on M[.m].sied { }", "did you mean 'side'?"},
    {"methods M { client request \"a\" } on M[.m] { }", "say which part"},
    {"methods M { client request \"a\" } on M[.m].params { }", "only 'is' can test"},
    {"methods M { client request \"a\" (Nope) }", "unknown type 'Nope'"},
    {"exchange x { request .id }", "needs a 'request' line and a 'reply' line"},
    {"exchange x { client request .id client reply .id }", "from the other side"},
    {"var v = 1 exchange x { request .id when v reply .re }", "sees one frame alone"},
    {"table t on frame { t[1] = {} let n = 1 deadline t[1] in n else r \"{n}\" }",
     "unknown name 'n'"},
    {"on .b and any mark in .a: true { }", "a name that is no keyword"},
    {"on frame { lose error }", "a frame is lost by"},
};

static const char *const warnings[][2] = {
    {"rule unraised error \"S\"", "2:6: warning: nothing can raise the rule 'unraised'"},
    {"rule s error \"S\" proc uncalled() { report s }", "nothing can raise the rule 's'"},
    {"shape G closed { fence: integer } on frame { expect . is G else r expect .fense else r }",
     "has no member 'fense'; did you mean 'fence'?"},
    {"on . is { a: closed { b: any } | null } and .a.c { }", "has no member 'c'"},
    {"proc p(x) { if x is closed { a: any } and x.b { } }", "has no member 'b'"},
    {"on len(.a) == \"3\" { }", "a number never equals a string"},
    {"on type(.a) == \"integer\" { }", "'integer' is none of these: null, boolean, number"},
    {"on side in [\"client\", \"server\"] { }", "'server' is none of these: client, backend"},
    {"on code_units(.a, \"utf16\") > 1 { }", "'utf16' is none of these: utf-8"},
    {"on lost_since(., \"server\") { }", "'server' is none of these"},
    {"on .a == \"x\" or \"y\" { }", "this is always true"},
    {"table t on frame { t[.id] = time deadline t[.id] in 5 else r }", "a deadline needs a row"},
    {"on describe { mark id(.job, \"job\") }", "this marks nothing"},
    {"at end { expect .n > 0 else r }", "there is no frame at the end"},
    {"on settle has .n { }", "there is no frame at the end"},
    {"on frame { for x in 5 { } }", "no elements to go through; to count"},
    {"on .b and any c in lower(.a): c == .b { }", "no elements to go through"},
    {"on .a != absent { }", "absent equals nothing"},
    {"record R { a, b } var v: R on frame { v.a = 1 }", "2:15: warning: nothing writes this field"},
};

static const char *const sound[] = {
    "table t func f(x) = x.params\n"
    "on frame { t[1].params = .params let p = f(t[1]) if p.cursor { } }",
    "func f(x) = if x is number then x + 1 else x on f(\"a\") { }",
    "on frame { if . is closed { a: any } { } else if .b { } if .c { } }",
    "on . is closed { a: any } | { b: any } and .c { }",
    "on . is closed { a: any, *: string } and .c { }",
};

static void assert_said(const char *body, const char *expected, bool loads) {
  const char *said = said_of(body);
  if (!strstr(said, expected) || count_said(said) != 1 ||
      (catalog_warnings(catalog) != NULL) != loads)
    fail_msg("%s\ngave: %s", body, said);
}

TEST(each_kind_of_mistake_is_named) {
  for (size_t i = 0; i < COUNT_OF(mistakes); i++)
    assert_said(mistakes[i][0], mistakes[i][1], false);
  for (size_t i = 0; i < COUNT_OF(warnings); i++)
    assert_said(warnings[i][0], warnings[i][1], true);
}

TEST(what_may_work_draws_no_word) {
  for (size_t i = 0; i < COUNT_OF(sound); i++)
    assert_string_equal(said_of(sound[i]), "");
}

TEST(nesting_is_limited) {
  for (int depth = LIMIT_RULE_NESTING - 5; depth <= LIMIT_RULE_NESTING + 5; depth += 10) {
    Buf body = {0};
    buf_add(&body, STR("on frame { let x = .a"));
    for (int i = 0; i < depth; i++)
      buf_add(&body, STR(" + 1"));
    buf_add(&body, STR(" }"));
    assert_int_equal(strstr(said_of(buf_cstr(&body)), "nested too deeply") != NULL,
                     depth > LIMIT_RULE_NESTING);
    buf_free(&body);
  }
}

TEST(every_built_in_pack_compiles) {
  assert_string_equal(load((const char *[]){NULL}), "");
  Failure failure = {0};
  for (size_t i = 0; i < catalog_count(catalog); i++)
    if (!catalog_program(catalog, catalog_pack(catalog, i)->name, &failure) ||
        !catalog_detector(catalog, i, &failure))
      fail_msg("%s", failure.message);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_mistake_is_shown_under_its_line),
      cmocka_unit_test(each_kind_of_mistake_is_named),
      cmocka_unit_test(what_may_work_draws_no_word),
      cmocka_unit_test(all_mistakes_are_reported_and_none_twice),
      cmocka_unit_test(nesting_is_limited),
      cmocka_unit_test(every_built_in_pack_compiles),
  };
  return cmocka_run_group_tests(tests, NULL, release);
}
