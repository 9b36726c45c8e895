/* Exports, fields, order, methods, exchanges, lost frames and deadlines, as they run. */
#include "packs.h"

#define CLIENT(json) "{\"direction\":\"client\",\"frame\":" json "}\n"
#define BACKEND(json) "{\"direction\":\"backend\",\"frame\":" json "}\n"
#define GARBLED(side) "{\"direction\":\"" side "\",\"text\":\"{\\\"id\\\":oops}\\n\"}\n"
#define AT(time, json) "{\"t\":" #time ",\"direction\":\"client\",\"frame\":" json "}\n"

static const char library[] =
    "pack p \"P\" detect true rule r error \"R\"\n"
    "export record Job { name } extend Job { token, note } table jobs of Job\n"
    "export event made(job)\n"
    "on frame { jobs[1] = {name: \"a\", token: \"p's\", note: \"n\"} emit made(jobs[1])\n"
    "  report r \"{jobs[1].name} {jobs[1].token}\" }";

TEST(a_packs_fields_on_anothers_row_are_its_own) {
  assert_string_equal(
      load((const char *[]){
          library,
          "pack q \"Q\" use p on made { job.token = \"q's\" job.name = \"b\" }"
          " on made { report r \"{job.token}\" }",
          "pack s \"S\" use p on made { report r \"{job.token}\" job.token = \"s's\" }", NULL}),
      "");
  run_loaded("{}");
  assert_found("fields", "q's; absent; b p's");
}

TEST(a_private_name_or_field_works_with_a_warning) {
  const char *said =
      load((const char *[]){library,
                            "pack q \"Q\" use p table mine on made { mine[1].note = 1\n"
                            "report r \"{len(jobs)} {job.note}\" }",
                            NULL});
  assert_non_null(strstr(said, "q.rules:2:16: warning: 'jobs' is private to the pack p"));
  assert_non_null(strstr(said, "q.rules:2:28: warning: the field 'note' is private"));
  assert_null(strstr(said, "q.rules:1"));
  run_loaded("{}");
  assert_found("private", "1 n; a p's");
}

TEST(an_exported_extension_offers_its_fields) {
  assert_string_equal(
      load((const char *[]){
          library, "pack q \"Q\" use p export extend Job { size } on made { job.size = 2 }",
          "pack s \"S\" use q on made { job.size += 1 report r \"{job.size}\" }", NULL}),
      "");
  run_loaded("{}");
  assert_found("extension", "3; a p's");
}

TEST(a_pack_with_no_exports_shares_everything) {
  assert_string_equal(
      load((const char *[]){"pack p \"P\" detect true rule r error \"R\" table t event e on frame {"
                            " t[1] = {a: 1} emit e report r \"{t[1].a} {t[1].b}\" }",
                            "pack q \"Q\" use p on e { t[1].a += 1 t[1].b = 3 }", NULL}),
      "");
  run_loaded("{}");
  assert_found("open", "2 3");
}

TEST(early_and_late_handlers_keep_to_their_pack) {
  load((const char *[]){"pack p \"P\" detect true rule r error \"R\" var v\n"
                        "late on frame { v += \"3\" } on frame { v += \"2\" }\n"
                        "early on frame { v += \"1\" } late at end { report r \"{v}\" }\n"
                        "at end { v += \"5\" }",
                        "pack q \"Q\" use p early on frame { v += \"4\" }", NULL});
  run_loaded("{}");
  assert_found("phases", "12345");
}

TEST(the_new_words_are_still_names) {
  assert_messages(
      "var lose var deadline = 1 var early = 2 table record proc export(of) { lose = of }\n"
      "on frame { export(7) lose += 1 deadline = lose record[1] = early\n"
      "report r \"{deadline} {record[1]}\" }",
      "{}", "8 2");
}

TEST(a_methods_table_gives_sides_attributes_and_shapes) {
  assert_messages(
      "methods M { client request \"a\", \"b\" ({n: integer}) -> string with cost: 2 * 3, fast\n"
      "  either note \"c\" ({n: string})? backend request \"d\" }\n"
      "on frame { report r \"{M[.m].side} {M[.m].kind} {M[.m].cost} {M[.m].fast} {.m in M}\"\n"
      "  expect .p is M[.m].params else r expect (.r ?? \"\") is M[.m].result else r \"result\" }\n"
      "at end { report r \"{method_names(M, client, 'request')}\" }",
      "{\"m\":\"b\",\"r\":1}\n{\"m\":\"c\"}\n{\"m\":\"c\",\"p\":{\"n\":1}}\n{\"m\":\"x\"}\n",
      "client request 6 true true; p is missing; result; either note absent absent true; "
      "either note absent absent true; p.n must be a string, not 1; "
      "absent absent absent absent false; [\"a\",\"b\"]");
}

static const char exchange[] =
    "exchange calls { request .id when has .op\n"
    "  reply .re else number(.re) { report r \"{request.message.op ?? '?'}<{.re}\" }\n"
    "  unmatched r \"unmatched {.re}\" unanswered r \"{side} owes {request.id}\" }";

static const char *const conversations[][2] = {
    {CLIENT("{\"id\":1,\"op\":\"a\"}") BACKEND("{\"id\":1,\"op\":\"b\"}") CLIENT("{\"re\":1}")
         BACKEND("{\"re\":\"1\"}") BACKEND("{\"re\":1}"),
     "b<1; a<1; unmatched 1"},
    {CLIENT("{\"id\":1,\"op\":\"a\"}") CLIENT("{\"id\":1,\"op\":\"b\"}") BACKEND("{\"re\":1}")
         CLIENT("{\"id\":1,\"op\":\"c\"}") CLIENT("{\"id\":1,\"op\":\"d\"}") BACKEND("{\"re\":1}")
             BACKEND("{\"re\":1}"),
     "a<1; backend owes 1; b<1; c<1"},
    /* With one side alone, nothing is proven. */
    {BACKEND("{\"re\":1}") BACKEND("{\"id\":1,\"op\":\"a\"}"), "?<1"},
    /* Each lost frame explains one reply, and any of the requests from before it. */
    {GARBLED("client") BACKEND("{\"re\":1}") BACKEND("{\"re\":2}") CLIENT("{}"),
     "?<1; unmatched 2"},
    {CLIENT("{\"id\":1,\"op\":\"a\"}") GARBLED("backend") CLIENT("{\"id\":2,\"op\":\"b\"}")
         BACKEND("{}"),
     "backend owes 2"},
    {CLIENT("{\"id\":1,\"op\":\"a\"}") GARBLED("backend") CLIENT("{\"id\":1,\"op\":\"b\"}")
         BACKEND("{\"re\":1}"),
     "b<1"},
    {"{\"event\":\"unordered\"}\n" BACKEND("{\"re\":1}") BACKEND("{\"re\":2}")
         CLIENT("{\"id\":1,\"op\":\"a\"}"),
     "a<1; unmatched 2"},
};

TEST(an_exchange_pairs_and_judges_only_what_is_proven) {
  for (size_t i = 0; i < COUNT_OF(conversations); i++) {
    check(exchange, conversations[i][0]);
    assert_found(conversations[i][0], conversations[i][1]);
  }
}

TEST(an_exchange_with_one_asker_is_a_table_by_id) {
  assert_messages(
      "event e on frame .ok { emit e }\n"
      "exchange calls on e { client request .id reply .re unanswered r \"{request.id}\" }\n"
      "on .drop { delete calls[.drop] }",
      CLIENT("{\"ok\":true,\"id\":1}") CLIENT("{\"id\":2}") CLIENT("{\"ok\":true,\"id\":3}")
          BACKEND("{\"ok\":true,\"id\":4,\"drop\":1}"),
      "3");
}

TEST(a_loss_counts_for_what_was_written_before_it) {
  assert_messages("table t on .lose { lose side as \"event\" } on .put { t[.put] = true }\n"
                  "at end { for k, v in t { report r \"{k} {lost_since(v, client)} "
                  "{lost_since(v, client, 'reply')} {lost_since(v, backend)}\" }\n"
                  "report r \"{frames_lost(client)} {lost_since(t[0], client)}\" }",
                  CLIENT("{\"put\":1}") GARBLED("client") CLIENT("{\"put\":2}")
                      CLIENT("{\"lose\":1,\"put\":3}"),
                  "1 true true false; 2 true false false; 3 false false false; 2 true");
}

TEST(deadlines_fall_due_in_order_unless_moved_or_gone) {
  static const char pack[] =
      "table t on .put { t[.put].name = .put let job = t[.put]\n"
      "  deadline job in .for else r \"{job.name} late at {time}\" } on .end { delete t[.end] }";
  assert_messages(pack,
                  AT(0, "{\"put\":\"a\",\"for\":50}") AT(1, "{\"put\":\"b\",\"for\":9}")
                      AT(2, "{\"put\":\"c\",\"for\":5}") AT(3, "{\"put\":\"d\",\"for\":20}")
                          AT(4, "{\"put\":\"e\",\"for\":1.5}") AT(5, "{\"put\":\"e\"}")
                              AT(7, "{\"end\":\"c\"}") AT(10, "{\"put\":\"d\",\"for\":90}")
                                  AT(11, "{}") AT(60, "{}") AT(100, "{}"),
                  "a late at 60; b late at 11");
  assert_messages(pack, AT(0, "{\"put\":\"a\",\"for\":5}") GARBLED("backend") AT(60, "{}"), "");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_packs_fields_on_anothers_row_are_its_own),
      cmocka_unit_test(a_private_name_or_field_works_with_a_warning),
      cmocka_unit_test(an_exported_extension_offers_its_fields),
      cmocka_unit_test(a_pack_with_no_exports_shares_everything),
      cmocka_unit_test(early_and_late_handlers_keep_to_their_pack),
      cmocka_unit_test(the_new_words_are_still_names),
      cmocka_unit_test(a_methods_table_gives_sides_attributes_and_shapes),
      cmocka_unit_test(an_exchange_pairs_and_judges_only_what_is_proven),
      cmocka_unit_test(an_exchange_with_one_asker_is_a_table_by_id),
      cmocka_unit_test(a_loss_counts_for_what_was_written_before_it),
      cmocka_unit_test(deadlines_fall_due_in_order_unless_moved_or_gone),
  };
  return cmocka_run_group_tests(tests, NULL, release);
}
