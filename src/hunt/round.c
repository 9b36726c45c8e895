#include "hunt/round.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/path.h"
#include "replay/mismatch.h"

/* How long to wait for a backend to leave when the recording does not say that it will. */
#define LINGER MILLISECONDS(500)
/* How long it has to end after SIGTERM. */
#define GRACE SECONDS(3)
/* Once the backend is found out, the round goes on only to leave a trace with a proper end. */
#define TIMEOUT_AFTER_FINDING SECONDS(1)

/* The client's timers are looked at this often. */
enum { TICK_MS = 2 };

static bool pump(Round *round, Failure *failure) {
  Link *link = &round->link;
  Client *client = &round->client;
  bool has_sent;
  outbox_add(&link->out, buf_str(&client->outgoing));
  client->outgoing.size = 0;
  if (!link_pump(link, TICK_MS, &has_sent, failure))
    return false;
  if (has_sent && !outbox_is_empty(&link->out))
    client->last_traffic = clock_now();
  if (link->errors_received.size)
    referee_add(&round->referee,
                (Item){ITEM_STDERR, SIDE_STDERR, .text = buf_str(&link->errors_received)});
  link->errors_received.size = 0;

  FlushReason flush = link->in < 0 ? FLUSH_END : FLUSH_NONE;
  for (Piece piece; stream_next(&link->received, flush, &piece) == STREAM_GIVES;) {
    Item item = {.side = SIDE_BACKEND};
    piece_fill_item(&piece, &item);
    referee_add(&round->referee, item);
    if (piece.frame)
      client_receive(client, piece.frame);
  }
  if (link->in < 0 && !round->has_heard_eof)
    referee_add_event(&round->referee, (TapEvent){TAP_EOF, SIDE_BACKEND});
  round->has_heard_eof = link->in < 0;
  return !link->received.limit || fail(failure, "the backend's frame is %s", link->received.limit);
}

/* Returns the page for the caller to say what the trouble is, or NULL if there was some before. */
static Page *begin_trouble(Round *round, RoundOutcome verdict) {
  if (round->verdict)
    return NULL;
  round->verdict = verdict;
  round->findings_before_trouble = round->referee.result.findings.count;
  return &round->account;
}

static void add_work(Page *page, const Round *round, const Work *work) {
  page_printf(page, STYLE_PLAIN, "%s frame %" PRIu64 ", ",
              work->id.size ? "the reply to" : "the end of the work of", work->frame);
  mismatch_add_frame(page, round->client.plan->script.describer, work->side, work->text);
}

static void explain_hang(Round *round) {
  const Client *client = &round->client;
  Page *page = begin_trouble(round, client->let_down.text.size ? ROUND_VOID : ROUND_TROUBLE);
  if (client->let_down.text.size) {
    buf_add(&page->text, buf_str(&client->let_down.text));
    return;
  }
  page_printf(page, STYLE_PLAIN, "the backend hangs: waited %g s for ",
              (double)client->timeout / 1e6);
  if (client->awaited.frame)
    add_work(page, round, &client->awaited);
  else
    page_add(page, STYLE_PLAIN, STR("its first frame"));
  size_t unfinished = stream_pending(&round->link.received).size;
  if (unfinished)
    page_printf(page, STYLE_PLAIN, "; %zu bytes of an unfinished frame have come", unfinished);
}

/* A backend may leave after our last word, and once it has done all that was asked. */
static void explain_departure(Round *round) {
  const Client *client = &round->client;
  const Plan *plan = client->plan;
  const Work *work = follower_awaited(&client->follower, plan->step_count);
  bool owes_work = work && !work->is_doubtful;
  if (client->has_left || (!owes_work && client->cursor + 1 == plan->sends.count))
    return;
  Page *page = begin_trouble(round, ROUND_TROUBLE);
  round->findings_before_trouble = UINT64_MAX; /* a rule on crashes says more */
  page_add(page, STYLE_PLAIN, STR("the backend closed its output before "));
  if (owes_work)
    add_work(page, round, work);
  else
    page_add(page, STYLE_PLAIN, STR("the client had finished"));
}

static bool has_finding(const Round *round) {
  const Finding *ours;
  return referee_first_finding(&round->referee, &ours);
}

static bool play(Round *round, Failure *failure) {
  Client *client = &round->client;
  for (size_t findings = 0; round->link.in >= 0;) {
    client_act(client);
    if (client->state == CLIENT_STUCK)
      explain_hang(round);
    if (client->state != CLIENT_PLAYING)
      return true;
    if (!pump(round, failure))
      return false;
    if (findings != round->referee.result.findings.count && has_finding(round))
      client->timeout = MIN_OF(client->timeout, TIMEOUT_AFTER_FINDING);
    findings = round->referee.result.findings.count;
  }
  explain_departure(round);
  return true;
}

/* Whether `is_over` came true in time. After a failure, the pipes are no longer served. */
static bool wait_until(Round *round, bool (*is_over)(Round *), int64_t patience, Failure *failure) {
  for (int64_t start = clock_now(); !is_over(round);)
    if (clock_now() - start >= patience || failure->message || !pump(round, failure))
      return false;
  return true;
}

static bool all_is_sent(Round *round) {
  return round->client.outgoing.size == 0 && outbox_is_empty(&round->link.out);
}

static bool all_is_read(Round *round) {
  return round->link.in < 0 && round->link.child_errors < 0;
}

static bool backend_has_ended(Round *round) {
  return link_child_has_ended(&round->link);
}

static void stop_backend(Round *round, Failure *failure) {
  Link *link = &round->link;
  referee_add_event(&round->referee, (TapEvent){TAP_SIGNAL, .value = SIGTERM});
  kill(link->child, SIGTERM);
  if (wait_until(round, backend_has_ended, GRACE, failure))
    return;
  kill(link->child, SIGKILL);
  waitpid(link->child, &link->child_status, 0);
  link->child = 0;
}

/* Returns whether the backend had to be stopped. */
static bool see_out(Round *round, Failure *failure) {
  const Client *client = &round->client;
  const Script *script = &client->plan->script;
  int64_t patience = round->verdict ? LINGER : client->timeout;
  wait_until(round, all_is_sent, patience, failure);
  if (round->has_heard_eof || client->has_left)
    wait_until(round, backend_has_ended, MIN_OF(client->experience->pace, LINGER), failure);
  if (!backend_has_ended(round))
    referee_add_event(&round->referee, (TapEvent){TAP_EOF, SIDE_CLIENT});
  outbox_close(&round->link.out);

  bool has_to_end = client->has_left || (script->ending == ENDING_WHOLE && !script->was_signalled);
  if (wait_until(round, backend_has_ended, has_to_end ? patience : MIN_OF(patience, LINGER),
                 failure))
    return false;
  Page *page = has_to_end && !script->was_signalled ? begin_trouble(round, ROUND_TROUBLE) : NULL;
  if (page)
    page_printf(page, STYLE_PLAIN,
                "the backend hangs: waited %g s for it to exit, after the end of its input",
                (double)patience / 1e6);
  stop_backend(round, failure);
  return true;
}

/* An exit with 0 is always acceptable, and so is the recorded status. */
static void note_exit(Round *round, bool was_stopped) {
  const Script *script = &round->client.plan->script;
  int status = round->link.child_status;
  int code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  referee_add_event(&round->referee, signal ? (TapEvent){TAP_EXIT_SIGNAL, .value = signal}
                                            : (TapEvent){TAP_EXIT, .value = code});
  bool is_in_order = was_stopped || (!signal && (!code || code == script->exit_code));
  Page *page = is_in_order ? NULL : begin_trouble(round, ROUND_TROUBLE);
  if (page)
    page_printf(page, STYLE_PLAIN, "the backend %s %d",
                signal ? "dies by signal" : "exits with status", signal ? signal : code);
}

/* What the rules find after a hang may be due to our leaving, so then the hang is the verdict. */
static void decide(Round *round) {
  const Finding *ours;
  const Finding *theirs = referee_first_finding(&round->referee, &ours);
  uint64_t before = round->verdict ? round->findings_before_trouble : UINT64_MAX;
  if (ours && ours->serial < before && (theirs || round->verdict)) {
    round->verdict = ROUND_VOID;
    round->account.text.size = 0;
    page_printf(&round->account, STYLE_PLAIN, "the replayed client broke %s: %.*s", ours->rule->id,
                STR_ARG(ours->message));
  } else if (theirs && theirs->serial < before) {
    round->verdict = ROUND_FINDING;
    round->finding = theirs;
  }
}

bool round_play(Round *round, const Transcript *fixture, char *const *command, Failure *failure) {
  round->client.referee = &round->referee;
  referee_start(&round->referee, fixture, path_name(command[0]));
  client_start(&round->client);
  if (!link_to_command(&round->link, command, true, failure))
    return false;
  play(round, failure);
  bool was_stopped = see_out(round, failure);
  wait_until(round, all_is_read, LINGER, failure);
  note_exit(round, was_stopped);
  decide(round);
  return !failure->message && input_was_read(&round->referee.result, failure);
}

void round_free(Round *round) {
  link_free(&round->link);
  client_free(&round->client);
  referee_free(&round->referee);
  buf_free(&round->account.text);
}
