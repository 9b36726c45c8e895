#include "unit.h"

#include "engine/pairing.h"

static Exchanges add(Pairing *pairing, Side side, uint64_t frame, MarkKind kind, const char *key) {
  Item item = {.side = side, .frame = frame, .time = (int64_t)frame * 100};
  Mark mark = {kind, str_from(key)};
  Description description = {.label = str_from(key), .marks = &mark, .count = 1};
  return pairing_add(pairing, &item, description);
}

static void assert_closes(Exchanges closed, uint64_t request, uint64_t reply, int64_t latency) {
  assert_int_equal(closed.count, 1);
  assert_int_equal(closed.items[0].request, request);
  assert_int_equal(closed.items[0].reply, reply);
  assert_int_equal(closed.items[0].latency, latency);
}

TEST(each_side_has_its_own_keys) {
  Pairing *pairing = pairing_new(true);
  add(pairing, SIDE_CLIENT, 1, MARK_REQUEST, "a");
  add(pairing, SIDE_BACKEND, 2, MARK_REQUEST, "a");
  assert_closes(add(pairing, SIDE_CLIENT, 3, MARK_REPLY, "a"), 2, 3, 100);
  Exchanges closed = add(pairing, SIDE_BACKEND, 4, MARK_REPLY, "a");
  assert_closes(closed, 1, 4, 300);
  assert_str(closed.items[0].label, "a");
  assert_int_equal(closed.items[0].asker, SIDE_CLIENT);
  assert_int_equal(add(pairing, SIDE_BACKEND, 5, MARK_REPLY, "a").count, 0);
  pairing_free(pairing);
}

TEST(a_reused_key_closes_the_oldest_and_the_rest_stay_open_in_order) {
  Pairing *pairing = pairing_new(true);
  add(pairing, SIDE_CLIENT, 1, MARK_REQUEST, "a");
  add(pairing, SIDE_BACKEND, 2, MARK_REQUEST, "b");
  add(pairing, SIDE_CLIENT, 3, MARK_REQUEST, "a");
  assert_closes(add(pairing, SIDE_BACKEND, 4, MARK_REPLY, "a"), 1, 4, 300);
  Exchanges open = pairing_unanswered(pairing);
  assert_int_equal(open.count, 2);
  assert_int_equal(open.items[0].request, 2);
  assert_int_equal(open.items[1].request, 3);
  assert_int_equal(open.items[1].reply, 0);
  pairing_free(pairing);
}

TEST(an_early_reply_counts_only_when_the_order_is_not_causal) {
  for (size_t is_causal = 0; is_causal <= 1; is_causal++) {
    Pairing *pairing = pairing_new(is_causal);
    add(pairing, SIDE_BACKEND, 1, MARK_REPLY, "a");
    Exchanges closed = add(pairing, SIDE_CLIENT, 2, MARK_REQUEST, "a");
    if (is_causal)
      assert_int_equal(closed.count, 0);
    else
      assert_closes(closed, 2, 1, 0);
    assert_int_equal(pairing_unanswered(pairing).count, is_causal);
    pairing_free(pairing);
  }
}

TEST(a_batch_without_times_closes_each_request_with_no_latency) {
  Pairing *pairing = pairing_new(true);
  add(pairing, SIDE_CLIENT, 1, MARK_REQUEST, "a");
  add(pairing, SIDE_CLIENT, 2, MARK_REQUEST, "b");
  Item batch = {.side = SIDE_BACKEND, .frame = 3, .time = NO_TIME};
  Mark marks[] = {{MARK_REPLY, STR("b")}, {MARK_REPLY, STR("a")}};
  Exchanges closed = pairing_add(pairing, &batch, (Description){.marks = marks, .count = 2});
  assert_int_equal(closed.count, 2);
  assert_int_equal(closed.items[0].request, 2);
  assert_true(closed.items[1].latency == NO_TIME);
  pairing_free(pairing);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_side_has_its_own_keys),
      cmocka_unit_test(a_reused_key_closes_the_oldest_and_the_rest_stay_open_in_order),
      cmocka_unit_test(an_early_reply_counts_only_when_the_order_is_not_causal),
      cmocka_unit_test(a_batch_without_times_closes_each_request_with_no_latency),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
