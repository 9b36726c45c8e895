#include "engine/check.h"

#include <inttypes.h>

#include "base/limits.h"
#include "engine/backlog.h"
#include "engine/detect.h"
#include "engine/group.h"
#include "engine/run.h"
#include "secrets/secrets.h"

/* Detection stops short of DETECT_FRAMES rather than hold more than this, once it has an answer. */
#define BACKLOG_BYTES (4 * MIB)

/* Each trial runs all waiting items again, so a flood of stderr must not go on causing them. */
enum { TRIAL_ITEMS = 1000 };

/* How far the check of one connection has come. */
typedef struct {
  const Protocol *protocol; /* NULL until it is chosen */
  Run *run;                 /* NULL before that, and after the connection's end */
  Waiting *first_waiting, *last_waiting;
  uint64_t frames;   /* that were fed */
  Location last;     /* of the latest item that was run */
  bool is_frameless; /* it had no frame when the protocol was chosen: a frame reopens the choice */
  bool is_end_fed;   /* its own exit or close has come */
  bool is_end_checked;
} ConnectionCheck;

struct Checker {
  const char *name;
  const InputFacts *facts;
  CheckOptions options;
  CheckResult *result;
  bool owns_group;
  VEC(ConnectionCheck) connections; /* by Item.connection */
  Backlog backlog;
  uint64_t items;     /* that were run */
  bool is_input_over; /* no more items will come */
  bool has_stopped;
  bool looks_like_log;
  Failure unknown; /* about the first connection of an unknown protocol */

  /* For the connection at the front of the backlog. */
  Detector *detector;
  const Waiting *last_offered;
};

/* ---- Choosing a connection's protocol ---- */

static bool stop(Checker *checker, CheckStatus status) {
  checker->result->status = status;
  checker->has_stopped = true;
  return false;
}

/* The waiting items of a connection that detection looks at. */
static const Waiting *next_in_opening(const Waiting *waiting) {
  const Item *item = &waiting->item;
  bool is_last = item->frame && item->frame - item->frames_elsewhere >= DETECT_FRAMES;
  return is_last ? NULL : waiting->next_of_connection;
}

static const char *detect(Checker *checker, const ConnectionCheck *check, const char **rival) {
  if (!checker->detector)
    checker->detector = detector_new(checker->options.catalog);
  const Waiting *waiting =
      checker->last_offered ? next_in_opening(checker->last_offered) : check->first_waiting;
  for (; waiting; waiting = next_in_opening(waiting)) {
    if (waiting->item.kind == ITEM_FRAME)
      detector_offer(checker->detector, &waiting->item);
    checker->last_offered = waiting;
  }
  return detector_verdict(checker->detector, rival);
}

static Run *start_run(const ConnectionCheck *check, const Protocol *protocol,
                      const CheckOptions *options, CheckResult *result, const InputFacts *facts) {
  Run *run = run_new(protocol, options, result, facts);
  for (const Waiting *ahead = check->first_waiting; ahead; ahead = next_in_opening(ahead))
    run_foresee(run, &ahead->item);
  return run;
}

/* Whether the pack would find anything in the waiting items. Nobody hears of this trial. */
static bool would_find(const Checker *checker, const ConnectionCheck *check, const char *name) {
  CheckOptions options = checker->options;
  options.observer = (Observer){0};
  options.group = check_group_new(false);
  group_add_input(options.group, checker->name);
  CheckResult trial = {0};
  const Program *program = catalog_program(options.catalog, name, &trial.failure);
  if (program) {
    const Protocol *protocol =
        result_add_protocol(&trial, program, options.setting_for, options.setting_context);
    Run *run = start_run(check, protocol, &options, &trial, checker->facts);
    for (const Waiting *ahead = check->first_waiting; ahead; ahead = next_in_opening(ahead))
      run_item(run, (Item[]){ahead->item}, 0);
    run_free(run);
  }
  bool has_findings = trial.findings.count > 0;
  check_result_free(&trial);
  check_group_free(options.group);
  return has_findings;
}

/* The pack that fits so far may yet be beaten by one that builds on it. That is worth waiting for,
 * unless it keeps a finding from someone who is watching. */
static bool is_wanted_now(const Checker *checker, const ConnectionCheck *check, const char *name) {
  return checker->options.is_live &&
         (checker->options.protocol || !detect_could_be_beaten(checker->options.catalog, name) ||
          (checker->backlog.count <= TRIAL_ITEMS && would_find(checker, check, name)));
}

static bool is_recording(const Checker *checker) {
  return checker->facts->form <= FORM_FIXTURE;
}

static bool accepts_unknown(const Checker *checker) {
  return checker->options.accepts_unknown && is_recording(checker);
}

/* "a.log" or "a.log: connection git", for a message about the front of the backlog. */
static const char *subject_of_message(const Checker *checker) {
  const Item *item = &checker->backlog.first->item;
  CheckResult *result = checker->result;
  return item_owner(item) ? arena_printf(&result->arena, "%s: connection %.*s", checker->name,
                                         STR_ARG(result->connections.items[item->connection].name))
                          : checker->name;
}

/* What the waiting frames look like, if they are entries that have the real messages inside. */
static const LogLayout *guess_log(const Checker *checker) {
  const LogLayout *guess = NULL;
  for (const Waiting *each = checker->backlog.first; each && !guess; each = next_in_opening(each))
    guess = each->item.kind == ITEM_FRAME ? layouts_guess(each->item.source) : NULL;
  return guess;
}

/* Whether to go on without the protocol: the input's other connections are still worth checking. */
static bool note_unknown(Checker *checker) {
  if (accepts_unknown(checker))
    return true;
  const LogLayout *guess = is_recording(checker) ? NULL : guess_log(checker);
  Buf cause = {0};
  if (guess)
    layout_describe(&cause, guess, "");
  else if (is_recording(checker))
    buf_add(&cause, STR("no protocol was recognised in this recording; check its framing and JSON "
                        "with --protocol wire, or add a pack for it with --rules"));
  else
    buf_add(&cause,
            STR("no protocol was recognised in this JSON; if it holds messages of your own "
                "protocol, add a pack with --rules, and if it is a log, a layout with --layout"));
  checker->looks_like_log |= guess != NULL;
  fail(&checker->unknown, "%s: %s", subject_of_message(checker), buf_cstr(&cause));
  buf_free(&cause);
  return item_owner(&checker->backlog.first->item) || checker->result->program ||
         stop(checker, CHECK_DONE);
}

static bool use_pack(Checker *checker, ConnectionCheck *check, const char *name) {
  const CheckOptions *options = &checker->options;
  CheckResult *result = checker->result;
  detector_free(checker->detector);
  checker->detector = NULL;
  checker->last_offered = NULL;
  const Program *program = catalog_program(options->catalog, name, &result->failure);
  if (!program)
    return stop(checker, CHECK_FAILED);
  if (!protocol_name(result->program))
    result->program = program;
  result->facts = *checker->facts;
  check->is_frameless = check->frames == 0;
  check->protocol =
      result_add_protocol(result, program, options->setting_for, options->setting_context);
  check->run = start_run(check, check->protocol, options, result, checker->facts);
  return true;
}

/* For the connection at the front of the backlog. False when it is too early to tell. */
static bool choose_protocol(Checker *checker, ConnectionCheck *check) {
  const Backlog *backlog = &checker->backlog;
  bool has_seen_all = checker->is_input_over || check->is_end_fed ||
                      check->frames >= DETECT_FRAMES || backlog->bytes > LIMIT_FRAME_BYTES;
  bool is_in_the_way = backlog->bytes > BACKLOG_BYTES ||
                       (checker->options.is_live && backlog->last != check->last_waiting);
  if (check->frames == 0)
    return (has_seen_all || (is_in_the_way && checker->connections.count > 1)) &&
           use_pack(checker, check, NEUTRAL_PACK);

  const char *rival = NULL;
  const char *name =
      checker->options.protocol ? checker->options.protocol : detect(checker, check, &rival);
  if (!has_seen_all && !(name && (is_in_the_way || is_wanted_now(checker, check, name))))
    return false;
  if (rival) {
    fail(&checker->result->failure, "%s: this looks like both %s and %s; choose with --protocol",
         subject_of_message(checker), name, rival);
    return stop(checker, CHECK_FAILED);
  }
  return (name || note_unknown(checker)) && use_pack(checker, check, name ? name : NEUTRAL_PACK);
}

/* ---- Running items ---- */

static void stop_at_limit(Checker *checker, const char *limit, uint64_t line) {
  if (!limit)
    return;
  fail(&checker->result->failure, "%s:%" PRIu64 ": %s", checker->name, line, limit);
  stop(checker, CHECK_FAILED);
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
  const bool *has_seen_enough = checker->options.observer.has_seen_enough;
  checker->has_stopped |= has_seen_enough && *has_seen_enough;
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
    if (!has_protocol_for(check, &front->item) && !choose_protocol(checker, check))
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

bool checker_feed(Checker *checker, const Item *item) {
  if (checker->has_stopped)
    return false;
  if (item->connection)
    add_connections(checker, item);
  ConnectionCheck *check = &checker->connections.items[item_owner(item)];
  Item own = *item;
  if (item->kind == ITEM_FRAME)
    own.frames_elsewhere = item->frame - ++check->frames;
  if (!checker->backlog.first && has_protocol_for(check, item)) {
    check_item(checker, check, &own);
    return !checker->has_stopped;
  }

  Waiting *waiting = backlog_push(&checker->backlog, &own);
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

static void settle_status(Checker *checker) {
  CheckResult *result = checker->result;
  if (result->status != CHECK_DONE) {
    if (result->frames == 0 || (checker->unknown.message && !protocol_name(result->program)))
      refuse(result, result->status);
  } else if (checker->unknown.message) {
    fail(&result->failure, "%s", checker->unknown.message);
    result->status = CHECK_FAILED;
    if (!protocol_name(result->program))
      refuse(result, CHECK_UNRECOGNISED);
  } else if (result->frames == 0 && !accepts_unknown(checker) &&
             /* A backend that fails before the first frame has still been found out. */
             !(checker->facts->ending == ENDING_WHOLE && has_error(result))) {
    fail(&result->failure, "%s: there are no frames to check", checker->name);
    refuse(result, is_recording(checker) && checker->items ? CHECK_FAILED : CHECK_UNRECOGNISED);
  }
}

static void finish(Checker *checker) {
  CheckResult *result = checker->result;
  VEC_EACH (check, &checker->connections)
    drop_run(check);
  settle_status(checker);
  result->facts = *checker->facts;
  result->facts.is_log |= checker->looks_like_log;
  VEC_EACH (connection, &result->connections)
    if (connection->ending == ENDING_UNKNOWN)
      connection->ending = checker->facts->ending;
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
  checker->is_input_over = true;
  run_backlog(checker);
  if (!checker->result->program && !checker->has_stopped && accepts_unknown(checker) &&
      use_pack(checker, checker->connections.items, NEUTRAL_PACK))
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

void check_reader(Reader *reader, const char *name, const CheckOptions *options,
                  CheckResult *result) {
  Checker *checker = checker_begin(name, reader_facts(reader), options, result);
  Failure failure = {0};
  Item item;
  ReadStatus status;
  while ((status = reader_next(reader, &item, &failure)) == READ_OK && checker_feed(checker, &item))
    continue;
  if (status == READ_OK || status == READ_END)
    checker_end(checker);
  else
    checker_abandon(checker, status == READ_NOT_JSON ? CHECK_NOT_JSON : CHECK_FAILED, failure);
  reader_sizes(reader, &result->file_bytes, &result->text_bytes);
}

void check_path(const char *path, const CheckOptions *options, CheckResult *result) {
  *result = (CheckResult){.status = CHECK_FAILED};
  Reader *reader = reader_open(path, &options->reader, &result->failure);
  if (!reader)
    return;
  check_reader(reader, path, options, result);
  reader_close(reader);
}
