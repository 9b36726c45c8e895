#include "stats/tally.h"

static void start(void *context, const Program *program) {
  Tally *tally = context;
  tally->describer = describer_new(program);
  tally->pairing = pairing_new(tally->input->facts->is_causal);
}

static LabelTally *label_tally(Tally *tally, Side side, Str label) {
  return MAP_PUT(&tally->sides[side].labels, label, LabelTally);
}

static void count_frame(Tally *tally, const Item *item) {
  Description description = describe_frame(tally->describer, item->value, item->side);
  LabelTally *label = label_tally(tally, item->side, description.label);
  tally->frames++;
  tally->sides[item->side].frames++;
  tally->sides[item->side].bytes += item->size;
  label->frames++;
  label->bytes += item->size;
  label->largest = MAX_OF(label->largest, item->size);

  Exchanges exchanges = pairing_add(tally->pairing, item, description);
  for (const Exchange *done = exchanges.items; exchanges.count--; done++) {
    LabelTally *request = label_tally(tally, done->asker, done->label);
    request->answered++;
    if (done->latency != NO_TIME)
      VEC_PUSH(&request->latencies, done->latency);
  }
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
    side->frame_before_longest = tally->frames;
  }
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
  else if (json_is_text(json_member(item->value, "event"), STR("stall")))
    count_stall(tally, item);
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
    *gauge = (Gauge){value, limit, frame ? frame : tally->frames};
}

static int compare_latencies(const void *a, const void *b) {
  int64_t first = *(const int64_t *)a;
  int64_t second = *(const int64_t *)b;
  return (first > second) - (first < second);
}

static void finish(Tally *tally) {
  Exchanges open = pairing_unanswered(tally->pairing);
  for (size_t i = 0; i < open.count; i++)
    label_tally(tally, open.items[i].asker, open.items[i].label)->unanswered++;
  for (Side side = SIDE_CLIENT; side <= SIDE_BACKEND; side++) {
    for (MapEntry *entry = tally->sides[side].labels.oldest; entry; entry = entry->newer) {
      LabelTally *label = map_block(entry);
      if (label->latencies.count)
        qsort(label->latencies.items, label->latencies.count, sizeof(int64_t), compare_latencies);
    }
  }
}

void tally_input(Tally *tally, Input *input, CheckResult *check) {
  *tally = (Tally){input, .first_time = NO_TIME, .last_time = NO_TIME};
  input_check(input, (Observer){tally, start, count_item, .on_gauge = note_gauge}, check);
  if (tally->pairing)
    finish(tally);
}

void tally_free(Tally *tally) {
  for (size_t side = 0; side < COUNT_OF(tally->sides); side++) {
    for (MapEntry *entry = tally->sides[side].labels.oldest; entry; entry = entry->newer) {
      LabelTally *label = map_block(entry);
      VEC_FREE(&label->latencies);
    }
    map_free(&tally->sides[side].labels);
  }
  map_free(&tally->gauges);
  describer_free(tally->describer);
  pairing_free(tally->pairing);
}
