/* Decides which protocol a connection speaks, and when enough has been seen to say so. */
#include "base/limits.h"
#include "engine/checker.h"

/* Detection stops short of DETECT_FRAMES rather than hold more than this, once it has an answer. */
#define BACKLOG_BYTES (4 * MIB)

/* Each trial runs all waiting items again, so a flood of stderr must not go on causing them. */
enum { TRIAL_ITEMS = 1000 };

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
  if (checker_accepts_unknown(checker))
    return true;
  const LogLayout *guess = checker_has_recording(checker) ? NULL : guess_log(checker);
  Buf cause = {0};
  if (guess)
    layout_describe(&cause, guess, "");
  else if (checker_has_recording(checker))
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
         checker_stop(checker, CHECK_DONE);
}

bool checker_use_pack(Checker *checker, ConnectionCheck *check, const char *name) {
  const CheckOptions *options = &checker->options;
  CheckResult *result = checker->result;
  detector_free(checker->detector);
  checker->detector = NULL;
  checker->last_offered = NULL;
  const Program *program = catalog_program(options->catalog, name, &result->failure);
  if (!program)
    return checker_stop(checker, CHECK_FAILED);
  if (!protocol_name(result->program))
    result->program = program;
  result->facts = *checker->facts;
  check->is_frameless = check->frames == 0;
  check->protocol =
      result_add_protocol(result, program, options->setting_for, options->setting_context);
  check->run = start_run(check, check->protocol, options, result, checker->facts);
  return true;
}

bool checker_choose_protocol(Checker *checker, ConnectionCheck *check) {
  const Backlog *backlog = &checker->backlog;
  bool has_seen_all = checker->is_input_over || check->is_end_fed ||
                      check->frames >= DETECT_FRAMES || backlog->bytes > LIMIT_FRAME_BYTES;
  bool is_in_the_way = backlog->bytes > BACKLOG_BYTES ||
                       (checker->options.is_live && backlog->last != check->last_waiting);
  if (check->frames == 0)
    return (has_seen_all || checker->is_catching_up ||
            (is_in_the_way && checker->connections.count > 1)) &&
           checker_use_pack(checker, check, NEUTRAL_PACK);

  const char *rival = NULL;
  const char *name =
      checker->options.protocol ? checker->options.protocol : detect(checker, check, &rival);
  bool is_hurried = checker->is_catching_up && !rival;
  if (!has_seen_all && !is_hurried &&
      !(name && (is_in_the_way || is_wanted_now(checker, check, name))))
    return false;
  if (rival) {
    fail(&checker->result->failure, "%s: this looks like both %s and %s; choose with --protocol",
         subject_of_message(checker), name, rival);
    return checker_stop(checker, CHECK_FAILED);
  }
  return (name || note_unknown(checker)) &&
         checker_use_pack(checker, check, name ? name : NEUTRAL_PACK);
}
