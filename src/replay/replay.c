#include "replay/replay.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "replay/compare.h"
#include "replay/link.h"
#include "replay/match.h"
#include "replay/mismatch.h"
#include "replay/saboteur.h"
#include "view/output.h"

/* How long to wait for a peer to leave when the recording does not say that it will. */
#define LINGER MILLISECONDS(500)
/* How long a backend has to end after SIGTERM. */
#define GRACE SECONDS(3)
/* Nothing wakes us when a child ends, since a grandchild may hold its pipe. */
#define CHILD_POLL MILLISECONDS(10)

typedef struct {
  Script script;
  Matching matching;
  Saboteur saboteur;
  Link link;
  Side peer;
  int64_t timeout;
  int64_t progress_time;
  const Step *handshake; /* or NULL */
  Buf bytes;
  Arena scratch;
  Mismatch mismatch;
  Buf *said; /* NULL unless it is to be compared */
  Failure *failure;
} Replay;

static bool has_stopped(const Replay *replay) {
  return mismatch_exists(&replay->mismatch) || replay->failure->message || replay->saboteur.fatal;
}

/* Hanging up and signals come after all the bytes before them. */
static void take_due_steps(Replay *replay) {
  Link *link = &replay->link;
  for (;;) {
    const Step *step = matching_due(&replay->matching);
    if (!saboteur_is_ready(&replay->saboteur, step, &link->out) || !step)
      return;
    if (step->kind != STEP_SEND && step->kind != STEP_STDERR && !outbox_is_empty(&link->out))
      return;
    replay->bytes.size = 0;
    matching_take(&replay->matching, &replay->bytes);
    if (step->kind == STEP_SEND)
      compare_keep(replay->said, replay->script.side, buf_str(&replay->bytes));
    if (step->kind == STEP_HANG_UP)
      outbox_close(&link->out);
    else if (step->kind == STEP_SIGNAL && link->child)
      kill(link->child, step->signal);
    else if (step->kind == STEP_SEND)
      saboteur_send(&replay->saboteur, step, buf_str(&replay->bytes), &link->out);
    else
      outbox_add(&link->errors, buf_str(&replay->bytes));
  }
}

static void expect_step(Replay *replay, const Step *step) {
  Page *page = &replay->mismatch.expected;
  while (step && (step->kind != STEP_EXPECT || (step->is_matched && !step->requests)))
    step = step->next;
  if (step)
    mismatch_add_step(page, replay->matching.describer, replay->peer, step);
  else
    page_add(page, STYLE_PLAIN, STR("nothing more"));
}

/* The peer's first request, if others follow and none of them has its label. That is where a peer
 * gives its own name and version, which are expected to differ. */
static const Step *find_handshake(const Script *script) {
  const Step *first = NULL;
  bool has_followers = false;
  for (const Step *step = script->first; step; step = step->next) {
    if (step->kind != STEP_EXPECT || !step->message.is_request)
      continue;
    if (first && str_equal(step->message.label, first->message.label))
      return NULL;
    has_followers = first;
    first = first ? first : step;
  }
  return has_followers && !first->message.about.size ? first : NULL;
}

/* The recorded answer may not fit a request with other content. But often it does, as when only a
 * path or a time differs, so this is no departure. */
static void warn_of_other_content(Replay *replay, const Step *recorded, const Message *live) {
  if (!recorded->dialogue || recorded->message.content == live->content ||
      recorded == replay->handshake)
    return;
  Page page = {0};
  page_printf(&page, STYLE_PLAIN,
              "magitrace: warning: answering as for frame %" PRIu64
              ", which has other content than ",
              recorded->frame);
  mismatch_add_frame(&page, replay->matching.describer, replay->peer, live->text);
  buf_add_char(&page.text, '\n');
  outbox_add(&replay->link.errors, buf_str(&page.text));
  buf_free(&page.text);
}

static void receive_message(Replay *replay, const Message *live) {
  Mismatch *mismatch = &replay->mismatch;
  Match match = matching_receive(&replay->matching, live);
  if (match.outcome == MATCH_FOUND) {
    replay->progress_time = clock_now();
    if (live->is_request)
      warn_of_other_content(replay, match.step, live);
    take_due_steps(replay);
  } else if (match.outcome == MATCH_NONE) {
    expect_step(replay, match.step);
    mismatch_add_frame(&mismatch->came, replay->matching.describer, replay->peer, live->text);
    if (match.reason)
      page_add(&mismatch->reason, STYLE_PLAIN, str_from(match.reason));
  }
}

static void receive(Replay *replay, const Piece *piece) {
  compare_keep(replay->said, replay->peer, piece->text);
  if (piece->frame) {
    arena_reset(&replay->scratch);
    MessageList members = message_read_members(replay->matching.describer, piece->frame,
                                               replay->peer, &replay->scratch);
    for (size_t i = 0; i < members.count && !has_stopped(replay); i++)
      receive_message(replay, &members.items[i]);
  } else if (str_trim(piece->text).size && !replay->script.has_peer_noise) {
    expect_step(replay, replay->matching.cursor);
    mismatch_add_noise(&replay->mismatch.came, piece->text);
  }
}

/* Moves bytes once. False when `patience` has passed since the last progress. Once the replay has
 * stopped, what the peer says is only read away. */
static bool pump(Replay *replay, int64_t patience) {
  int64_t left = patience - (clock_now() - replay->progress_time);
  int64_t wait = MIN_OF(MAX_OF(left, 0), replay->link.child ? CHILD_POLL : SECONDS(60));
  int64_t pause = has_stopped(replay) ? 0 : saboteur_pause(&replay->saboteur);
  wait = pause ? MIN_OF(pause, SECONDS(60)) : wait;
  bool has_sent;
  if (!link_pump(&replay->link, (int)((wait + 999) / 1000), &has_sent, replay->failure))
    return false;
  if (has_sent || (pause && outbox_is_empty(&replay->link.out)))
    replay->progress_time = clock_now();
  Stream *received = &replay->link.received;
  FlushReason flush = replay->link.in < 0 ? FLUSH_END : FLUSH_NONE;
  for (Piece piece; stream_next(received, flush, &piece) == STREAM_GIVES;)
    if (!has_stopped(replay))
      receive(replay, &piece);
  if (received->limit)
    return fail(replay->failure, "the %s's frame is %s", side_name(replay->peer), received->limit);
  return clock_now() - replay->progress_time < patience;
}

/* The peer may be waiting too, for the answer to a request that it sent ahead of its turn. */
static void explain_early_request(Replay *replay) {
  const Step *step = replay->matching.cursor;
  while (step && !(step->is_matched && step->message.is_request && step->dialogue))
    step = step->next;
  if (step)
    page_printf(&replay->mismatch.reason, STYLE_PLAIN,
                "the request of frame %" PRIu64
                " came early, and its answer has to wait for that one",
                step->frame);
}

static void give_up_waiting(Replay *replay) {
  Mismatch *mismatch = &replay->mismatch;
  Link *link = &replay->link;
  if (outbox_is_empty(&link->out)) {
    expect_step(replay, replay->matching.cursor);
    explain_early_request(replay);
  } else {
    page_add(&mismatch->expected, STYLE_PLAIN, STR("that it reads what was sent"));
  }

  if (link->in < 0 && outbox_is_empty(&link->out)) {
    page_add(&mismatch->came, STYLE_PLAIN, STR("the end of its output"));
    return;
  }
  page_printf(&mismatch->came, STYLE_PLAIN, "nothing that matches, for %g s",
              (double)replay->timeout / 1e6);
  size_t unfinished = stream_pending(&link->received).size;
  if (unfinished)
    page_printf(&mismatch->came, STYLE_PLAIN, ", and %zu bytes of an unfinished frame", unfinished);
}

static void play(Replay *replay) {
  const Link *link = &replay->link;
  replay->progress_time = clock_now();
  while (!has_stopped(replay)) {
    take_due_steps(replay);
    bool is_sent = outbox_is_empty(&link->out) && !replay->saboteur.rest.size;
    bool is_peers_turn = is_sent && !matching_due(&replay->matching);
    if (replay->saboteur.fatal || (is_sent && !replay->matching.cursor))
      return;
    if (((is_peers_turn && link->in < 0) || !pump(replay, replay->timeout)) && !has_stopped(replay))
      give_up_waiting(replay);
  }
}

/* Whether `is_over` came true before `patience` ran out. */
static bool wait_until(Replay *replay, bool (*is_over)(Replay *), int64_t patience) {
  replay->progress_time = clock_now();
  while (!is_over(replay))
    if (!pump(replay, patience))
      return is_over(replay);
  return true;
}

static bool peer_is_done(Replay *replay) {
  return replay->link.in < 0 || has_stopped(replay);
}

static bool all_is_sent(Replay *replay) {
  return outbox_is_empty(&replay->link.out) && outbox_is_empty(&replay->link.errors);
}

static bool backend_has_ended(Replay *replay) {
  return link_child_has_ended(&replay->link);
}

static ReplayEnd end_as_backend(Replay *replay) {
  const Script *script = &replay->script;
  const Fault *fatal = replay->saboteur.fatal;
  if (fatal) {
    wait_until(replay, all_is_sent, replay->timeout);
    return (ReplayEnd){.signal = fatal->kind == FAULT_CRASH ? SIGKILL : 0};
  }
  if (script->peer_left)
    wait_until(replay, peer_is_done, replay->timeout);
  else if (!script->exit_code && !script->exit_signal)
    wait_until(replay, peer_is_done, MIN_OF(LINGER, replay->timeout));
  wait_until(replay, all_is_sent, LINGER);
  /* A backend that its client killed did not die by itself; the live client may well kill us. */
  return script->was_signalled && script->exit_signal
             ? (ReplayEnd){0}
             : (ReplayEnd){script->exit_code, script->exit_signal};
}

static void stop_backend(Replay *replay) {
  Link *link = &replay->link;
  kill(link->child, SIGTERM);
  if (wait_until(replay, backend_has_ended, GRACE))
    return;
  kill(link->child, SIGKILL);
  waitpid(link->child, &link->child_status, 0);
  link->child = 0;
}

/* Success is always acceptable: the recording may be of the very crash that was mended. */
static void check_exit(Replay *replay) {
  const Script *script = &replay->script;
  int status = replay->link.child_status;
  int code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if ((!code && !signal) || script->was_signalled ||
      (code == script->exit_code && signal == script->exit_signal))
    return;
  if (mismatch_exists(&replay->mismatch))
    page_add(&replay->mismatch.came, STYLE_PLAIN, STR("; then "));
  else
    mismatch_add_exit(&replay->mismatch.expected, script->exit_code, script->exit_signal);
  mismatch_add_exit(&replay->mismatch.came, code, signal);
}

/* A backend may end in any way when its client breaks off, but it has to end. */
static void break_off_as_client(Replay *replay) {
  Link *link = &replay->link;
  wait_until(replay, all_is_sent, replay->timeout);
  outbox_close(&link->out);
  if (replay->saboteur.fatal->kind == FAULT_CRASH)
    link_stop_reading(link);
  if (wait_until(replay, backend_has_ended, replay->timeout))
    return;
  page_add(&replay->mismatch.expected, STYLE_PLAIN, STR("an exit"));
  page_printf(&replay->mismatch.came, STYLE_PLAIN, "none, for %g s", (double)replay->timeout / 1e6);
  stop_backend(replay);
}

static void end_as_client(Replay *replay) {
  Link *link = &replay->link;
  bool is_whole = replay->script.ending == ENDING_WHOLE;
  /* Findings depend on who left first, so a backend that did gets the chance again. */
  if (is_whole && !replay->script.has_hung_up)
    wait_until(replay, peer_is_done, MIN_OF(LINGER, replay->timeout));
  outbox_close(&link->out);

  if (wait_until(replay, backend_has_ended, has_stopped(replay) ? LINGER : replay->timeout)) {
    wait_until(replay, peer_is_done, MIN_OF(LINGER, replay->timeout));
    check_exit(replay);
    return;
  }
  if (is_whole && !has_stopped(replay)) {
    mismatch_add_exit(&replay->mismatch.expected, replay->script.exit_code,
                      replay->script.exit_signal);
    page_printf(&replay->mismatch.came, STYLE_PLAIN, "no exit, for %g s",
                (double)replay->timeout / 1e6);
  }
  stop_backend(replay);
}

static void replay_script(Replay *replay, char *const *command, ReplayEnd *end) {
  if (!command) {
    link_to_client(&replay->link);
    play(replay);
    *end = end_as_backend(replay);
  } else if (link_to_command(&replay->link, command, false, replay->failure)) {
    play(replay);
    (replay->saboteur.fatal ? break_off_as_client : end_as_client)(replay);
    wait_until(replay, all_is_sent, LINGER);
  }
  if (mismatch_exists(&replay->mismatch))
    *end = (ReplayEnd){.code = 1};
  if (replay->saboteur.latest && replay->mismatch.reason.text.size == 0)
    page_printf(&replay->mismatch.reason, STYLE_PLAIN, "perhaps of --inject %s",
                replay->saboteur.latest->text);
}

bool replay_run(Input *input, const ReplayOptions *options, ReplayEnd *end, Failure *failure) {
  Side side = options->command ? SIDE_CLIENT : SIDE_BACKEND;
  Replay replay = {.saboteur = {&options->faults, options->speed},
                   .peer = side_peer(side),
                   .timeout = options->timeout ? options->timeout : INT64_MAX,
                   .failure = failure};
  *end = (ReplayEnd){0};
  Transcript transcript;
  if (transcript_open(&transcript, input, failure) && transcript_leave_http(&transcript, failure) &&
      script_load(&replay.script, &transcript, side, failure) &&
      saboteur_verify(&replay.saboteur, &replay.script, input->name, failure)) {
    matching_start(&replay.matching, &replay.script, replay.script.describer, &options->ignored);
    replay.handshake = find_handshake(&replay.script);
    Buf said = {0};
    replay.said = options->compares ? &said : NULL;
    replay_script(&replay, options->command, end);
    bool differs = false;
    if (options->compares && !has_stopped(&replay) &&
        compare_replay(&transcript, buf_str(&said), &options->ignored, &differs, failure) &&
        differs)
      *end = (ReplayEnd){.code = 1};
    buf_free(&said);
    mismatch_report(&replay.mismatch, input->name, replay.peer);
    link_free(&replay.link);
    matching_free(&replay.matching);
  }
  saboteur_free(&replay.saboteur);
  script_free(&replay.script);
  transcript_close(&transcript);
  buf_free(&replay.bytes);
  arena_free(&replay.scratch);
  return !failure->message;
}
