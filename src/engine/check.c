#include "engine/check.h"

#include <inttypes.h>

#include "engine/checker.h"
#include "secrets/secrets.h"

/* ---- Running items ---- */

static void stop_at_limit(Checker *checker, const char *limit, uint64_t line) {
  if (!limit)
    return;
  fail(&checker->result->failure, "%s:%" PRIu64 ": %s", checker->name, line, limit);
  checker_stop(checker, CHECK_FAILED);
}

static void drop_run(ConnectionCheck *check) {
  run_free(check->run);
  check->run = NULL;
}

static void end_connection(Checker *checker, uint32_t index, Ending ending, Location last) {
  ConnectionCheck *check = &checker->connections.items[index];
  checker->result->connections.items[index].ending = ending;
  check->is_end_checked = true;
  last.connection = index;
  stop_at_limit(checker, run_end(check->run, ending, last), last.line);
  drop_run(check);
}

static void stop_if_seen_enough(Checker *checker) {
  const bool *has_seen_enough = checker->options.observer.has_seen_enough;
  checker->has_stopped |= has_seen_enough && *has_seen_enough;
}

static void check_item(Checker *checker, ConnectionCheck *check, Item *item) {
  CheckResult *result = checker->result;
  ConnectionResult *connection = &result->connections.items[item->connection];
  connection->protocol = check->protocol;
  connection->frames += item->kind == ITEM_FRAME;
  result->frames += item->kind == ITEM_FRAME;
  check->last = item->start;
  /* Stderr may trail after the end, and may still hold a secret. */
  if (!check->run)
    check->run = run_new(check->protocol, &checker->options, result, checker->facts);
  checker->items += item->kind != ITEM_RECORD;
  stop_at_limit(checker, run_item(check->run, item, checker->items), item->start.line);
  if (check->is_end_checked)
    drop_run(check);
  else if (item->event && event_is_last(item->event) && item_owner(item) && !checker->has_stopped)
    end_connection(checker, item->connection,
                   item->event == EVENT_NO_MORE ? ENDING_UNKNOWN : ENDING_WHOLE, item->start);
  stop_if_seen_enough(checker);
}

static bool has_protocol_for(ConnectionCheck *check, const Item *item) {
  if (check->is_frameless && item->kind == ITEM_FRAME) {
    drop_run(check);
    check->protocol = NULL;
    check->is_frameless = false;
  }
  return check->protocol;
}

static void run_backlog(Checker *checker) {
  for (Waiting *front; (front = checker->backlog.first) && !checker->has_stopped;) {
    ConnectionCheck *check = &checker->connections.items[item_owner(&front->item)];
    if (!has_protocol_for(check, &front->item) && !checker_choose_protocol(checker, check))
      return;
    check->first_waiting = front->next_of_connection;
    check_item(checker, check, &front->item);
    backlog_pop(&checker->backlog);
  }
}

/* ---- Begin, feed, end ---- */

static void add_connections(Checker *checker, const Item *item) {
  CheckResult *result = checker->result;
  while (checker->connections.count <= item->connection) {
    VEC_PUSH(&checker->connections, (ConnectionCheck){0});
    VEC_PUSH(&result->connections, (ConnectionResult){0});
  }
  Str *name = &result->connections.items[item->connection].name;
  if (name->size == 0 && item->conn.size) {
    *name = arena_str(&result->arena, item->conn);
    secrets_mask_all((char *)name->data, name->size);
  }
}

Checker *checker_begin(const char *name, const InputFacts *facts, const CheckOptions *options,
                       CheckResult *result) {
  *result = (CheckResult){0};
  Checker *checker = MEM_NEW(Checker);
  *checker = (Checker){name, facts, *options, result, .owns_group = !options->group};
  if (checker->owns_group)
    checker->options.group = check_group_new(false);
  group_add_input(checker->options.group, name);
  add_connections(checker, &(Item){0});
  return checker;
}

/* The checker fills in the item's `frames_elsewhere`, and the side of a bare frame. */
static bool feed(Checker *checker, Item *item) {
  if (checker->has_stopped)
    return false;
  if (item->connection)
    add_connections(checker, item);
  ConnectionCheck *check = &checker->connections.items[item_owner(item)];
  if (item->kind == ITEM_FRAME)
    item->frames_elsewhere = item->frame - ++check->frames;
  if (!checker->backlog.first && has_protocol_for(check, item)) {
    check_item(checker, check, item);
    return !checker->has_stopped;
  }

  Waiting *waiting = backlog_push(&checker->backlog, item);
  *(check->first_waiting ? &check->last_waiting->next_of_connection : &check->first_waiting) =
      waiting;
  check->last_waiting = waiting;
  check->is_end_fed |=
      item->event == EVENT_NO_MORE || (event_is_ending(item->event) && item_owner(item));
  run_backlog(checker);
  if (!checker->has_stopped)
    backlog_keep_last(&checker->backlog);
  return !checker->has_stopped;
}

bool checker_feed(Checker *checker, const Item *item) {
  return feed(checker, (Item[]){*item});
}

void checker_catch_up(Checker *checker) {
  checker->is_catching_up = true;
  run_backlog(checker);
  checker->is_catching_up = false;
}

void checker_mask_undecided(Checker *checker) {
  VEC_EACH (check, &checker->connections)
    if (check->run)
      stream_scanner_mask_undecided(&check->run->secrets.streams);
}

static bool has_error(const CheckResult *result) {
  VEC_EACH (finding, &result->findings)
    if (finding->severity == SEVERITY_ERROR)
      return true;
  return false;
}

/* Leaves a result that says only why nothing could be checked. */
static void refuse(CheckResult *result, CheckStatus status) {
  Failure failure = result->failure;
  result->failure = (Failure){0};
  check_result_free(result);
  *result = (CheckResult){status, failure};
}

/* Decides whether an input with no frames, or of no known protocol, counts as checked. */
static void decide_status(Checker *checker) {
  CheckResult *result = checker->result;
  if (result->status != CHECK_DONE) {
    if (result->frames == 0 || (checker->unknown.message && !protocol_name(result->program)))
      refuse(result, result->status);
  } else if (checker->unknown.message) {
    fail(&result->failure, "%s", checker->unknown.message);
    result->status = CHECK_FAILED;
    if (!protocol_name(result->program))
      refuse(result, CHECK_UNRECOGNISED);
  } else if (result->frames == 0 && !checker_accepts_unknown(checker) &&
             /* A backend that fails before the first frame has still been found out. */
             !(checker->facts->ending == ENDING_WHOLE && has_error(result))) {
    fail(&result->failure, "%s: there are no frames to check", checker->name);
    refuse(result,
           checker_has_recording(checker) && checker->items ? CHECK_FAILED : CHECK_UNRECOGNISED);
  }
}

static void finish(Checker *checker) {
  CheckResult *result = checker->result;
  VEC_EACH (check, &checker->connections)
    drop_run(check);
  decide_status(checker);
  result->facts = *checker->facts;
  result->facts.is_log |= checker->looks_like_log;
  /* A child ends with the input, and so does a connection whose check broke off. */
  for (size_t i = 0; i < result->connections.count; i++)
    if (!checker->connections.items[i].is_end_checked)
      result->connections.items[i].ending = checker->facts->ending;
  result_finish(result);

  checker->options.group->connections += (uint32_t)checker->connections.count;
  if (checker->owns_group)
    check_group_free(checker->options.group);
  while (checker->backlog.first)
    backlog_pop(&checker->backlog);
  detector_free(checker->detector);
  failure_clear(&checker->unknown);
  VEC_FREE(&checker->connections);
  free(checker);
}

void checker_end(Checker *checker) {
  stop_if_seen_enough(checker);
  checker->is_input_over = true;
  run_backlog(checker);
  if (!checker->result->program && !checker->has_stopped && checker_accepts_unknown(checker) &&
      checker_use_pack(checker, checker->connections.items, NEUTRAL_PACK))
    checker->result->connections.items->protocol = checker->connections.items->protocol;
  const InputFacts *facts = checker->facts;
  for (uint32_t i = 0; i < checker->connections.count && !checker->has_stopped; i++) {
    const ConnectionCheck *check = &checker->connections.items[i];
    if (!check->run)
      continue;
    /* A title or a header beside named connections makes no connection that could be cut short. */
    if (i == 0 && (check->frames || checker->connections.count == 1))
      end_connection(checker, i, facts->ending, facts->last);
    else if (i > 0)
      end_connection(checker, i, facts->ending == ENDING_CUT ? ENDING_CUT : ENDING_UNKNOWN,
                     check->last);
  }
  finish(checker);
}

void checker_abandon(Checker *checker, CheckStatus status, Failure failure) {
  checker->is_input_over = true;
  run_backlog(checker);
  if (checker->result->status == CHECK_DONE) {
    checker->result->status = status;
    checker->result->failure = failure;
  } else {
    failure_clear(&failure);
  }
  finish(checker);
}

void checker_read(Checker *checker, Reader *reader) {
  CheckResult *result = checker->result;
  Failure failure = {0};
  Item item;
  ReadStatus status;
  while ((status = reader_next(reader, &item, &failure)) == READ_OK && feed(checker, &item))
    continue;
  if (status == READ_OK || status == READ_END)
    checker_end(checker);
  else
    checker_abandon(checker, status == READ_NOT_JSON ? CHECK_NOT_JSON : CHECK_FAILED, failure);
  reader_sizes(reader, &result->file_bytes, &result->text_bytes);
}

void check_reader(Reader *reader, const char *name, const CheckOptions *options,
                  CheckResult *result) {
  checker_read(checker_begin(name, reader_facts(reader), options, result), reader);
}

void check_path(const char *path, const CheckOptions *options, CheckResult *result) {
  *result = (CheckResult){.status = CHECK_FAILED};
  Reader *reader = reader_open(path, &options->reader, &result->failure);
  if (!reader)
    return;
  check_reader(reader, path, options, result);
  reader_close(reader);
}
