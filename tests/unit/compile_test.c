/* The mistakes in a pack that are found when it loads. */
#include "unit.h"

#include <stdlib.h>

#include "base/buf.h"
#include "base/limits.h"
#include "base/mem.h"
#include "lang/catalog.h"

/* The message for a pack with `body` from its second line on, or NULL. The caller frees it. */
static char *mistake_in(const char *body) {
  Buf text = {0};
  buf_printf(&text, "pack p \"Test\" detect true rule r error \"R\" on frame { report r }\n%s",
             body);
  Catalog *catalog = catalog_new();
  Failure failure = {0};
  if (catalog_add_text(catalog, "p.rules", buf_str(&text), &failure))
    catalog_verify(catalog, &failure);
  catalog_free(catalog);
  buf_free(&text);
  return failure.message;
}

TEST(a_mistake_is_shown_under_its_line) {
  char *message = mistake_in("table requests\non frame { \"é\" }");
  assert_non_null(strstr(message, "p.rules:3:12: expected a statement, found a string"));
  free(message);
  message = mistake_in("table requests\non .x == \"é\" { reqests[1] = 2 }");
  assert_string_equal(message, "p.rules:3:16: unknown name 'reqests'; did you mean 'requests'?\n"
                               "    3 | on .x == \"é\" { reqests[1] = 2 }\n"
                               "      |                ^~~~~~~");
  free(message);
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
    {"rule unraised error \"S\"", "2:6: nothing can raise the rule 'unraised'"},
    {"rule s error \"S\" proc uncalled() { report s }", "nothing can raise the rule 's'"},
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
    {"shape S { next?: S }", "'S' leads back to itself"},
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
    {"var v = 1 on describe v { }", "2:23: 'on describe' sees one frame alone"},
    {"var v = 1 func f() = v detect f()", "2:22: 'detect' sees one frame alone"},
    {"use jsonrcp", "unknown pack 'jsonrcp'; did you mean 'jsonrpc'?"},
    {"use p", "packs cannot use each other in a circle"},
    {"pack q \"Q\"", "this is pack 'p' already"},
};

TEST(each_kind_of_mistake_is_named) {
  for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
    char *message = mistake_in(mistakes[i][0]);
    if (!message || !strstr(message, mistakes[i][1]))
      fail_msg("%s\ngave: %s", mistakes[i][0], message ? message : "nothing");
    free(message);
  }
}

TEST(members_of_stored_json_need_no_writer) {
  assert_null(mistake_in("table t func f(x) = x.params\n"
                         "on frame { t[1].params = .params let p = f(t[1]) if p.cursor { } }"));
}

TEST(nesting_is_limited) {
  for (int depth = LIMIT_RULE_NESTING - 5; depth <= LIMIT_RULE_NESTING + 5; depth += 10) {
    Buf body = {0};
    buf_add(&body, STR("on frame { let x = .a"));
    for (int i = 0; i < depth; i++)
      buf_add(&body, STR(" + 1"));
    buf_add(&body, STR(" }"));
    char *message = mistake_in(buf_cstr(&body));
    assert_int_equal(message && strstr(message, "nested too deeply"), depth > LIMIT_RULE_NESTING);
    free(message);
    buf_free(&body);
  }
}

TEST(every_built_in_pack_compiles) {
  Catalog *catalog = catalog_new();
  Failure failure = {0};
  for (size_t i = 0; i < catalog_count(catalog); i++)
    if (!catalog_program(catalog, catalog_pack(catalog, i)->name, &failure) ||
        !catalog_detector(catalog, i, &failure))
      fail_msg("%s", failure.message);
  assert_true(catalog_verify(catalog, &failure));
  catalog_free(catalog);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_mistake_is_shown_under_its_line),
      cmocka_unit_test(each_kind_of_mistake_is_named),
      cmocka_unit_test(members_of_stored_json_need_no_writer),
      cmocka_unit_test(nesting_is_limited),
      cmocka_unit_test(every_built_in_pack_compiles),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
