#include "stats/tally.h"

static LabelTally *label_tally(Tally *tally, Side side, Str label) {
  return MAP_PUT(&tally->sides[side].labels, label, LabelTally);
}

static void count_request(RequestTally *requests, const Exchange *exchange) {
  ++*(exchange->reply ? &requests->answered : &requests->unanswered);
  if (exchange->latency != NO_TIME)
    VEC_PUSH(&requests->latencies, exchange->latency);
}

static void set_text(Buf *buf, Str text) {
  buf->size = 0;
  buf_add(buf, text);
}

static void rank_call(Tally *tally, const Exchange *exchange) {
  size_t rank = tally->slowest_count;
  while (rank && tally->slowest[rank - 1].latency < exchange->latency)
    rank--;
  if (rank == SLOWEST_CALLS)
    return;
  tally->slowest_count += tally->slowest_count < SLOWEST_CALLS;
  SlowCall *slot = &tally->slowest[rank];
  SlowCall spare = tally->slowest[tally->slowest_count - 1]; /* its buffers are used again */
  memmove(slot + 1, slot, (tally->slowest_count - 1 - rank) * sizeof *slot);
  *slot = (SlowCall){tally->path, exchange->asker,   spare.conn,      spare.label,
                     spare.about, exchange->request, exchange->reply, exchange->latency};
  set_text(&slot->conn, tally->check->connections.items[exchange->request_start.connection].name);
  set_text(&slot->label, exchange->label);
  set_text(&slot->about, exchange->about);
}

static void count_exchanges(Tally *tally, Exchanges exchanges) {
  for (const Exchange *exchange = exchanges.items; exchanges.count--; exchange++) {
    LabelTally *label = label_tally(tally, exchange->asker, exchange->label);
    count_request(&label->requests, exchange);
    if (exchange->about.size)
      count_request(MAP_PUT(&label->subjects, exchange->about, RequestTally), exchange);
    if (exchange->latency != NO_TIME)
      rank_call(tally, exchange);
  }
}

static void count_frame(Tally *tally, const Item *item) {
  Description description = describe_item(result_describer(tally->check, item->connection), item);
  LabelTally *label = label_tally(tally, item->side, description.label);
  tally->last_frame = item->frame;
  tally->sides[item->side].frames++;
  tally->sides[item->side].bytes += item->size;
  label->frames++;
  label->bytes += item->size;
  label->largest = MAX_OF(label->largest, item->size);

  if (!tally->pairing)
    tally->pairing = pairing_new(tally->check->facts.is_causal);
  count_exchanges(tally, pairing_add(tally->pairing, item, description));
}

static void count_stall(Tally *tally, const Item *item) {
  int64_t length;
  if (!json_int64(json_member(item->value, "us"), &length) || length < 0)
    return;
  SideTally *side = &tally->sides[item->side];
  side->stalls++;
  side->stalled += MIN_OF(length, INT64_MAX - side->stalled);
  if (length > side->longest_stall) {
    side->longest_stall = length;
    side->frame_before_longest = tally->last_frame;
    side->path_of_longest = tally->path;
  }
}

/* A finish has a status when the recorder answered in the backend's place. */
static void count_status(Tally *tally, const Item *event) {
  int64_t status;
  if (!json_int64(json_member(event->value, "status"), &status))
    return;
  ++*MAP_PUT(&tally->statuses, ((Str){(const char *)&status, sizeof status}), uint64_t);
}

static void count_item(void *context, const Item *item) {
  Tally *tally = context;
  if (item->time != NO_TIME) {
    tally->first_time =
        tally->first_time == NO_TIME ? item->time : MIN_OF(tally->first_time, item->time);
    tally->last_time = MAX_OF(tally->last_time, item->time);
  }
  if (item->kind == ITEM_FRAME)
    count_frame(tally, item);
  else if (item->kind != ITEM_EVENT && item->side != SIDE_NONE)
    tally->sides[item->side].other_bytes += item->size;
  else if (item->event == EVENT_STALL)
    count_stall(tally, item);
  else if (item->event == EVENT_RESPONSE || item->event == EVENT_FINISH)
    count_status(tally, item);
}

/* Shares are compared, since a limit may be negotiated anew. */
static void note_gauge(void *context, Str name, int64_t value, int64_t limit, uint64_t frame) {
  Tally *tally = context;
  bool is_new = !map_find(&tally->gauges, name);
  Gauge *gauge = MAP_PUT(&tally->gauges, name, Gauge);
  bool is_closer = limit == gauge->limit
                       ? value > gauge->peak
                       : (double)value * (double)gauge->limit > (double)gauge->peak * (double)limit;
  if (is_new || is_closer)
    *gauge = (Gauge){value, limit, frame ? frame : tally->last_frame, tally->path};
}

static int compare_latencies(const void *a, const void *b) {
  int64_t first = *(const int64_t *)a;
  int64_t second = *(const int64_t *)b;
  return (first > second) - (first < second);
}

static void sort_latencies(RequestTally *requests) {
  if (requests->latencies.count)
    qsort(requests->latencies.items, requests->latencies.count, sizeof(int64_t), compare_latencies);
}

static void free_latencies(RequestTally *requests) {
  VEC_FREE(&requests->latencies);
}

static void for_all_requests(Tally *tally, void (*act)(RequestTally *requests)) {
  for (Side side = SIDE_CLIENT; side <= SIDE_BACKEND; side++) {
    for (MapEntry *entry = tally->sides[side].labels.oldest; entry; entry = entry->newer) {
      LabelTally *label = map_block(entry);
      act(&label->requests);
      for (MapEntry *subject = label->subjects.oldest; subject; subject = subject->newer)
        act(map_block(subject));
    }
  }
}

void tally_input(Tally *tally, Input *input, CheckResult *check) {
  tally->path = input->name;
  tally->check = check;
  tally->last_frame = 0;
  tally->first_time = tally->last_time = NO_TIME;
  input_check(input, (Observer){tally, count_item, .on_gauge = note_gauge}, check);
  if (tally->pairing)
    count_exchanges(tally, pairing_unanswered(tally->pairing));
  pairing_free(tally->pairing);
  tally->pairing = NULL;
}

void tally_sort(Tally *tally) {
  for_all_requests(tally, sort_latencies);
}

void tally_free(Tally *tally) {
  for_all_requests(tally, free_latencies);
  for (size_t side = 0; side < COUNT_OF(tally->sides); side++) {
    for (MapEntry *entry = tally->sides[side].labels.oldest; entry; entry = entry->newer)
      map_free(&((LabelTally *)map_block(entry))->subjects);
    map_free(&tally->sides[side].labels);
  }
  map_free(&tally->gauges);
  map_free(&tally->statuses);
  for (SlowCall *call = tally->slowest; call < tally->slowest + tally->slowest_count; call++) {
    buf_free(&call->conn);
    buf_free(&call->label);
    buf_free(&call->about);
  }
}
