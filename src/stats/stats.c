#include "stats/stats.h"

#include "stats/table.h"
#include "stats/tally.h"
#include "view/marks.h"
#include "view/output.h"
#include "json/output.h"

#define NUMBER(value) ((json_int_t)(value))

struct Stats {
  Tally tally;
  json_t *files;       /* the facts of each input */
  json_t *connections; /* of all inputs, each with its path */
};

static json_t *checked(json_t *value) {
  if (!value)
    mem_exhausted();
  return value;
}

static void append(json_t *rows, json_t *row) {
  if (json_array_append_new(rows, row) != 0)
    mem_exhausted();
}

static json_t *masked_value(Str name) {
  Buf masked = {0};
  json_t *value = json_of_name(marks_masked_text(name, &masked));
  buf_free(&masked);
  return value;
}

static json_t *name_value(const MapEntry *entry) {
  return masked_value(map_key(entry));
}

/* Appends a row that names a frame or a connection. Of several inputs, it says which it is in. */
static void append_placed(json_t *stats, const char *key, const char *path, json_t *row) {
  if (json_object_get(stats, "files"))
    json_object_set_new(row, "path", json_of_text(path));
  append(json_object_get(stats, key), row);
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
    append_placed(stats, "stalls", tally->path_of_longest,
                  json_pack("{s:s?, s:I, s:I, s:I, s:o}", "side", side_name(side), "count",
                            NUMBER(tally->stalls), "total_us", NUMBER(tally->stalled), "max_us",
                            NUMBER(tally->longest_stall), "after_frame",
                            json_of_ordinal(tally->frame_before_longest)));
  add_labels(stats, side, &tally->labels);
}

static void add_limits(json_t *stats, const Map *gauges) {
  for (MapEntry *entry = gauges->oldest; entry; entry = entry->newer) {
    const Gauge *gauge = map_block(entry);
    append_placed(stats, "limits", gauge->path,
                  json_pack("{s:o, s:I, s:I, s:o, s:o}", "name", name_value(entry), "peak",
                            NUMBER(gauge->peak), "limit", NUMBER(gauge->limit), "percent",
                            quotient(100 * (double)gauge->peak, (double)gauge->limit), "frame",
                            json_of_ordinal(gauge->frame)));
  }
}

static void add_statuses(json_t *stats, const Map *statuses) {
  if (statuses->count)
    json_object_set_new(stats, "statuses", json_array());
  for (MapEntry *entry = statuses->oldest; entry; entry = entry->newer)
    append(json_object_get(stats, "statuses"),
           json_pack("{s:I, s:I}", "status", NUMBER(word_at(entry->key)), "count",
                     NUMBER(*(uint64_t *)map_block(entry))));
}

static void add_slowest(json_t *stats, const Tally *tally) {
  for (const SlowCall *call = tally->slowest; call < tally->slowest + tally->slowest_count; call++)
    append_placed(stats, "slowest", call->path,
                  json_pack("{s:s, s:o, s:o, s:I, s:I, s:I, s:o}", "side", side_name(call->asker),
                            "label", masked_value(buf_str(&call->label)), "about",
                            masked_value(buf_str(&call->about)), "latency_us",
                            NUMBER(call->latency), "frame", NUMBER(call->request), "reply_frame",
                            NUMBER(call->reply), "connection", json_of_name(buf_str(&call->conn))));
}

static json_t *facts_of(const Tally *tally, const CheckResult *check) {
  json_t *duration = tally->first_time == NO_TIME
                         ? json_null()
                         : json_integer(tally->last_time - tally->first_time);
  return checked(json_pack("{s:o, s:o, s:I, s:s, s:o, s:I, s:I}", "path", json_of_text(tally->path),
                           "protocol", json_of_text(protocol_name(check->program)), "frames",
                           NUMBER(check->frames), "end", ending_name(check->facts.ending),
                           "duration_us", duration, "file_bytes", NUMBER(check->file_bytes),
                           "text_bytes", NUMBER(check->text_bytes)));
}

/* Numbers add up. A text stays if all inputs agree on it, and is null otherwise. */
static json_t *combined_fact(const json_t *files, const char *key) {
  json_t *first = json_object_get(json_array_get(files, 0), key);
  bool is_number = false;
  bool is_common = true;
  json_int_t sum = 0;
  for (size_t i = 0; i < json_array_size(files); i++) {
    const json_t *value = json_object_get(json_array_get(files, i), key);
    is_number |= json_is_integer(value);
    is_common &= json_equal(value, first) != 0;
    sum += MIN_OF(json_integer_value(value), INT64_MAX - sum);
  }
  return is_number ? json_integer(sum) : is_common ? json_incref(first) : json_null();
}

static json_t *stats_document(const Stats *all) {
  static const char *const lists[] = {"sides",   "labels", "requests", "subjects",
                                      "slowest", "stalls", "limits"};
  json_t *stats = checked(json_pack("{s:i}", "version", 1));
  json_t *first = json_array_get(all->files, 0);
  for (void *fact = json_object_iter(first); fact; fact = json_object_iter_next(first, fact)) {
    const char *key = json_object_iter_key(fact);
    json_object_set_new(stats, key, combined_fact(all->files, key));
  }
  json_object_set_new(stats, "compression_ratio",
                      quotient(json_number_value(json_object_get(stats, "text_bytes")),
                               json_number_value(json_object_get(stats, "file_bytes"))));
  if (json_array_size(all->files) > 1)
    json_object_set(stats, "files", all->files);
  else
    for (size_t i = 0; i < json_array_size(all->connections); i++)
      json_object_del(json_array_get(all->connections, i), "path");
  json_object_set(stats, "connections", all->connections);
  for (size_t i = 0; i < COUNT_OF(lists); i++)
    json_object_set_new(stats, lists[i], json_array());
  for (Side side = SIDE_NONE; side <= SIDE_STDERR; side++)
    add_side(stats, side, &all->tally.sides[side]);
  add_slowest(stats, &all->tally);
  add_limits(stats, &all->tally.gauges);
  add_statuses(stats, &all->tally.statuses);
  return stats;
}

bool stats_write(Stats *all, bool is_json, Failure *failure) {
  if (json_array_size(all->files) == 0)
    return true;
  tally_sort(&all->tally);
  json_t *stats = stats_document(all);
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

bool stats_add(Stats *stats, Input *input, Failure *failure) {
  CheckResult check;
  tally_input(&stats->tally, input, &check);
  if (check.program) {
    append(stats->files, facts_of(&stats->tally, &check));
    json_t *connections = result_connections_json(&check);
    for (size_t i = 0; i < json_array_size(connections); i++)
      json_object_set_new(json_array_get(connections, i), "path", json_of_text(input->name));
    json_array_extend(stats->connections, connections);
    json_decref(connections);
  }
  bool is_read = input_was_read(&check, failure);
  check_result_free(&check);
  return is_read;
}

Stats *stats_new(void) {
  Stats *stats = MEM_NEW(Stats);
  stats->files = checked(json_array());
  stats->connections = checked(json_array());
  return stats;
}

void stats_free(Stats *stats) {
  tally_free(&stats->tally);
  json_decref(stats->files);
  json_decref(stats->connections);
  free(stats);
}
