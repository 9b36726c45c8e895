#include "stats/stats.h"

#include "stats/table.h"
#include "stats/tally.h"
#include "view/marks.h"
#include "view/output.h"
#include "json/output.h"

#define NUMBER(value) ((json_int_t)(value))

static json_t *checked(json_t *value) {
  if (!value)
    mem_exhausted();
  return value;
}

static void append(json_t *rows, json_t *row) {
  if (json_array_append_new(rows, row) != 0)
    mem_exhausted();
}

static json_t *name_value(const MapEntry *entry) {
  Buf masked = {0};
  Str name = marks_masked_text(map_key(entry), &masked);
  json_t *value = name.size ? json_of_str(name) : json_null();
  buf_free(&masked);
  return value;
}

/* By nearest rank, so it is always a latency that was measured. */
static json_t *percentile(const RequestTally *requests, size_t percent) {
  size_t count = requests->latencies.count;
  return count ? json_integer(requests->latencies.items[(count * percent + 99) / 100 - 1])
               : json_null();
}

static json_t *quotient(double dividend, double divisor) {
  return divisor > 0 ? json_real(dividend / divisor) : json_null();
}

static json_t *requests_row(Side side, const MapEntry *label, const RequestTally *requests) {
  return json_pack("{s:s, s:o, s:I, s:I, s:o, s:o, s:o, s:o}", "side", side_name(side), "label",
                   name_value(label), "answered", NUMBER(requests->answered), "unanswered",
                   NUMBER(requests->unanswered), "p50_us", percentile(requests, 50), "p90_us",
                   percentile(requests, 90), "p99_us", percentile(requests, 99), "max_us",
                   percentile(requests, 100));
}

static void add_labels(json_t *stats, Side side, const Map *labels) {
  for (MapEntry *entry = labels->oldest; entry; entry = entry->newer) {
    const LabelTally *label = map_block(entry);
    append(json_object_get(stats, "labels"),
           json_pack("{s:s?, s:o, s:I, s:I, s:I}", "side", side_name(side), "label",
                     name_value(entry), "frames", NUMBER(label->frames), "bytes",
                     NUMBER(label->bytes), "largest", NUMBER(label->largest)));
    if (label->requests.answered || label->requests.unanswered)
      append(json_object_get(stats, "requests"), requests_row(side, entry, &label->requests));
    for (MapEntry *subject = label->subjects.oldest; subject; subject = subject->newer) {
      json_t *row = requests_row(side, entry, map_block(subject));
      json_object_set_new(row, "about", name_value(subject));
      append(json_object_get(stats, "subjects"), row);
    }
  }
}

static void add_side(json_t *stats, Side side, const SideTally *tally) {
  if (tally->frames || tally->other_bytes)
    append(json_object_get(stats, "sides"),
           json_pack("{s:s?, s:I, s:I, s:I}", "side", side_name(side), "frames",
                     NUMBER(tally->frames), "bytes", NUMBER(tally->bytes), "other_bytes",
                     NUMBER(tally->other_bytes)));
  if (tally->stalls)
    append(json_object_get(stats, "stalls"),
           json_pack("{s:s?, s:I, s:I, s:I, s:o}", "side", side_name(side), "count",
                     NUMBER(tally->stalls), "total_us", NUMBER(tally->stalled), "max_us",
                     NUMBER(tally->longest_stall), "after_frame",
                     json_of_ordinal(tally->frame_before_longest)));
  add_labels(stats, side, &tally->labels);
}

static void add_limits(json_t *stats, const Map *gauges) {
  for (MapEntry *entry = gauges->oldest; entry; entry = entry->newer) {
    const Gauge *gauge = map_block(entry);
    append(json_object_get(stats, "limits"),
           json_pack("{s:o, s:I, s:I, s:o, s:o}", "name", name_value(entry), "peak",
                     NUMBER(gauge->peak), "limit", NUMBER(gauge->limit), "percent",
                     quotient(100 * (double)gauge->peak, (double)gauge->limit), "frame",
                     json_of_ordinal(gauge->frame)));
  }
}

static json_t *stats_document(const char *path, const Tally *tally, const CheckResult *check) {
  json_t *duration = tally->first_time == NO_TIME
                         ? json_null()
                         : json_integer(tally->last_time - tally->first_time);
  json_t *stats = checked(json_pack(
      "{s:i, s:o, s:o, s:I, s:s, s:o, s:I, s:I, s:o, s:o, s:[], s:[], s:[], s:[], s:[], s:[]}",
      "version", 1, "path", json_of_text(path), "protocol",
      json_of_text(protocol_name(check->program)), "frames", NUMBER(check->frames), "end",
      ending_name(check->facts.ending), "duration_us", duration, "file_bytes",
      NUMBER(check->file_bytes), "text_bytes", NUMBER(check->text_bytes), "compression_ratio",
      quotient((double)check->text_bytes, (double)check->file_bytes), "connections",
      result_connections_json(check), "sides", "labels", "requests", "subjects", "stalls",
      "limits"));
  for (Side side = SIDE_NONE; side <= SIDE_STDERR; side++)
    add_side(stats, side, &tally->sides[side]);
  add_limits(stats, &tally->gauges);
  return stats;
}

static bool write_stats(json_t *stats, bool is_json, Failure *failure) {
  Page page = {.is_coloured = style_wanted(STDOUT_FILENO)};
  if (is_json) {
    json_add_document(&page.text, stats);
  } else {
    stats_draw(&page, stats);
    json_decref(stats);
  }
  bool is_written = output_flush(&page.text, failure);
  buf_free(&page.text);
  return is_written;
}

bool stats_run(Input *input, bool is_json, Failure *failure) {
  Tally tally;
  CheckResult check;
  tally_input(&tally, input, &check);
  bool is_done = (!check.program ||
                  write_stats(stats_document(input->name, &tally, &check), is_json, failure)) &&
                 input_was_read(&check, failure);
  tally_free(&tally);
  check_result_free(&check);
  return is_done;
}
