#include "replay/match.h"

#include "view/marks.h"

/* How many recorded frames one live frame is compared with, so that the work stays linear. */
enum { MAX_CANDIDATES = 64 };

void matching_start(Matching *matching, Script *script, Describer *describer,
                    const LabelGlobs *ignored) {
  *matching = (Matching){script, describer, ignored, script->first, .pairing = pairing_new(true)};
}

void matching_free(Matching *matching) {
  bindings_free(&matching->bindings);
  pairing_free(matching->pairing);
  VEC_FREE(&matching->asked);
  buf_free(&matching->body);
  json_doc_free(&matching->doc);
  arena_free(&matching->scratch);
}

/* A stream may be shorter than it was: that shows once the peer has gone on to something later. */
static bool is_excused(const Matching *matching, const Step *step) {
  return (step->is_piece && step->order < matching->reached) ||
         marks_label_matches(matching->ignored, step->label);
}

/* Nothing answers a request that never came. */
static bool is_moot(const Step *step) {
  return step->kind == STEP_SEND && step->request && step->request->is_skipped;
}

Step *matching_due(Matching *matching) {
  for (Step *step; (step = matching->cursor); matching->cursor = step->next) {
    if (step->kind != STEP_EXPECT && !is_moot(step))
      return step;
    if (step->is_matched)
      bindings_learn(&matching->bindings, step->ids);
    else if (is_moot(step) || is_excused(matching, step))
      step->is_skipped = true;
    else
      break;
  }
  return NULL;
}

/* A request's key may be made of ids that were rewritten, so it is read from what is sent. */
static void note_asked(Matching *matching, Step *request, Str body) {
  Side side = matching->script->side;
  json_scan(&matching->doc, body);
  VEC_PUSH(&matching->asked, request);
  Item item = {.side = side, .frame = matching->asked.count, .time = NO_TIME};
  pairing_add(matching->pairing, &item,
              describe_frame(matching->describer, matching->doc.nodes, side));
}

void matching_take(Matching *matching, Buf *out) {
  Step *step = matching->cursor;
  matching->cursor = step->next;
  matching->body.size = 0;
  bindings_rewrite(&matching->bindings, &matching->body, step->message.body, step->ids,
                   step->request ? &step->request->ids : NULL);
  wire_add(out, &step->message, buf_str(&matching->body));
  if (step->is_request)
    note_asked(matching, step, buf_str(&matching->body));
}

static bool is_unused(const Step *step) {
  return !step->is_matched && !step->is_skipped;
}

/* The step at `link` or after it that is still to be had. Those before it leave the list. */
static Step *next_unused(Step **link) {
  while (*link && !is_unused(*link))
    *link = (*link)->next_alike;
  return *link;
}

/* Whether the recording leaves it open which of the two the peer sends first. */
static bool is_concurrent(const Step *first, const Step *later) {
  return first->turn == later->turn || (first->reply && later->order < first->reply->order);
}

/* The earliest, unless a concurrent one has the same content, or at least ids that fit. */
static Step *choose_frame(const Matching *matching, Step *first, FrameIds live) {
  Step *fitting = NULL;
  Step *step = first;
  for (size_t i = 0; step && i < MAX_CANDIDATES && is_concurrent(first, step); i++) {
    if (bindings_allow(&matching->bindings, step->ids)) {
      if (step->ids.likeness == live.likeness)
        return step;
      fitting = fitting ? fitting : step;
    }
    step = next_unused(&step->next_alike);
  }
  return fitting ? fitting : first;
}

/* Ids that do not fit belong to another stream, which must keep its pieces. */
static Step *choose_piece(const Matching *matching, Step *step) {
  for (size_t i = 0; step && i < MAX_CANDIDATES; i++) {
    if (bindings_allow(&matching->bindings, step->ids))
      return step;
    step = next_unused(&step->next_alike);
  }
  return NULL;
}

static Step *choose_reply(const Step *request, Str label) {
  Step *reply = request->reply;
  while (reply && !(is_unused(reply) && str_equal(reply->label, label)))
    reply = reply->next_reply;
  return reply;
}

static MatchOutcome accept_as(Matching *matching, Step *step) {
  step->is_matched = true;
  bindings_match(&matching->bindings, step->ids);
  if (!step->is_piece)
    matching->reached = MAX_OF(matching->reached, step->order);
  return MATCH_FOUND;
}

static MatchOutcome receive_reply(Matching *matching, const Step *request, Str label,
                                  const Step **expected) {
  Step *reply = choose_reply(request, label);
  if (reply)
    return accept_as(matching, reply);
  *expected = request->reply;
  /* An answer where the recording has none may have won a race with a cancel, or with the end. */
  return request->reply ? MATCH_NONE : MATCH_TOLERATED;
}

static MatchOutcome receive_other(Matching *matching, Description description, FrameIds ids) {
  bool is_request = marks_include(description, MARK_REQUEST);
  bool is_piece = !is_request && marks_include(description, MARK_STREAM);
  Alike *alike = map_get(&matching->script->by_label, description.label);
  Step *step = alike ? next_unused(&alike->first) : NULL;
  if (step)
    step = is_piece ? choose_piece(matching, step) : choose_frame(matching, step, ids);
  if (step)
    return accept_as(matching, step);
  /* A recording that just stops does not say what comes next. But a reply to nothing is wrong
   * whatever follows, and a client needs its answer. */
  bool is_past_recording = !matching->cursor && matching->script->ending != ENDING_WHOLE &&
                           !marks_include(description, MARK_REPLY) &&
                           !(is_request && matching->script->side == SIDE_BACKEND);
  return is_piece || is_past_recording ? MATCH_TOLERATED : MATCH_NONE;
}

MatchOutcome matching_receive(Matching *matching, const WireMessage *message,
                              const Step **expected) {
  *expected = matching->cursor;
  if (!message->frame) {
    bool is_blank = str_trim(message->body).size == 0;
    return is_blank || matching->script->has_peer_noise ? MATCH_TOLERATED : MATCH_NONE;
  }

  Side peer = side_peer(matching->script->side);
  Description description = describe_frame(matching->describer, message->frame, peer);
  arena_reset(&matching->scratch);
  FrameIds ids = frame_ids_find(message->frame, description, &matching->scratch);
  bindings_offer(&matching->bindings, ids);

  Item item = {.side = peer, .time = NO_TIME};
  Exchanges answered = pairing_add(matching->pairing, &item, description);
  const Step *request = answered.count ? matching->asked.items[answered.items->request - 1] : NULL;
  MatchOutcome outcome = request ? receive_reply(matching, request, description.label, expected)
                                 : receive_other(matching, description, ids);
  bool is_ignored =
      outcome == MATCH_NONE && marks_label_matches(matching->ignored, description.label);
  return is_ignored ? MATCH_TOLERATED : outcome;
}
