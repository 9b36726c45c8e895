#include "replay/match.h"

#include "base/clock.h"
#include "replay/dialogue.h"

void matching_start(Matching *matching, Script *script, Describer *describer,
                    const LabelGlobs *ignored) {
  *matching =
      (Matching){script, describer, ignored, .cursor = script->first, .pairing = pairing_new(true)};
  dialogues_find(script);
  lookup_init(&matching->lookup, script);
}

void matching_free(Matching *matching) {
  lookup_free(&matching->lookup);
  pairing_free(matching->pairing);
  VEC_FREE(&matching->begun);
  VEC_FREE(&matching->replies);
  buf_free(&matching->text);
  json_doc_free(&matching->doc);
  arena_free(&matching->scratch);
}

static bool is_ignored(const Matching *matching, const Message *message) {
  return marks_label_matches(matching->ignored, message->label) ||
         (message->is_in_batch && marks_label_matches(matching->ignored, message->batch_label));
}

/* A stream may be shorter than it was: that shows once the peer has gone on to something later. */
static bool may_be_missing(const Matching *matching, const Step *step) {
  return step->is_skipped || (step->message.is_piece && step->order < matching->reached) ||
         is_ignored(matching, &step->message);
}

static bool answers_only_skipped_requests(const Step *step) {
  const StepList *request = step->requests;
  while (request && request->step->is_skipped)
    request = request->next;
  return step->kind == STEP_SEND && step->requests && !request;
}

/* While the peer has not begun the dialogue at the cursor, it may have begun a later one. */
static bool bring_dialogue_forward(Matching *matching) {
  Dialogue *awaited = matching->cursor->dialogue;
  if (!awaited || awaited->first != matching->cursor)
    return false;
  for (; matching->next_begun < matching->begun.count; matching->next_begun++) {
    Dialogue *begun = matching->begun.items[matching->next_begun];
    if (begun->is_under_way || begun == awaited)
      continue;
    if (!dialogue_move_before(begun, awaited))
      return false;
    matching->cursor = begun->first;
    return true;
  }
  return false;
}

static void advance(Matching *matching) {
  Step *step = matching->cursor;
  if (step->dialogue)
    step->dialogue->is_under_way = true;
  matching->cursor = step->next;
}

Step *matching_due(Matching *matching) {
  for (Step *step; (step = matching->cursor);) {
    if (step->kind != STEP_EXPECT && !answers_only_skipped_requests(step))
      return step;
    if (step->is_matched)
      ids_adopt(&matching->script->ids, &step->message);
    else if (step->kind != STEP_EXPECT || may_be_missing(matching, step))
      step->is_skipped = true;
    else if (bring_dialogue_forward(matching))
      continue;
    else
      break;
    advance(matching);
  }
  return NULL;
}

/* A request's key may be made of ids that were rewritten, so it is read from what is sent. */
static void note_requests(Matching *matching, const Step *step, Str text) {
  Side side = matching->script->side;
  json_scan(&matching->doc, text);
  arena_reset(&matching->scratch);
  Message sent = message_read(matching->describer, matching->doc.nodes, side, &matching->scratch);
  for (size_t i = 0; i < MIN_OF(sent.key_count, step->message.key_count); i++) {
    VEC_PUSH(&matching->replies, step->replies[i]);
    if (sent.keys[i].kind == MARK_REQUEST)
      script_pair_key(matching->pairing, side, &sent.keys[i], matching->replies.count);
  }
}

void matching_take(Matching *matching, Buf *out) {
  Ids *ids = &matching->script->ids;
  const Step *step = matching->cursor;
  advance(matching);
  /* A reply repeats the ids of its own request, even if a later one has used them again. */
  for (const StepList *request = step->requests; request; request = request->next)
    ids_adopt(ids, &request->step->message);
  matching->text.size = 0;
  ids_rewrite(ids, &matching->text, &step->message);
  if (step->frame)
    item_add_wire_with(out, step->item, buf_str(&matching->text));
  else
    buf_add(out, buf_str(&matching->text));
  if (step->message.is_request)
    note_requests(matching, step, buf_str(&matching->text));
}

static Match accept_as(Matching *matching, Step *step, const Message *live) {
  step->is_matched = true;
  step->matched_at = clock_now();
  ids_match(&matching->script->ids, &step->message, live);
  if (!live->is_piece)
    matching->reached = MAX_OF(matching->reached, step->order);
  if (live->is_request && step->dialogue)
    VEC_PUSH(&matching->begun, step->dialogue);
  return (Match){MATCH_FOUND, step};
}

static Match receive_reply(Matching *matching, const Message *live, Step *recorded) {
  /* An answer where the recording has none may have won a race with a cancel, or with the end. */
  if (!recorded)
    return (Match){MATCH_TOLERATED};
  const Message *message = &recorded->message;
  if (!step_is_awaited(recorded) || !str_equal(message->label, live->label) ||
      !str_equal(message->about, live->about))
    return (Match){MATCH_NONE, recorded};
  if (message->is_in_batch != live->is_in_batch)
    return (Match){MATCH_NONE, recorded, "only one of them is in a batch"};
  return accept_as(matching, recorded, live);
}

static Match receive_other(Matching *matching, const Message *live) {
  const char *reason;
  Step *step = lookup_find(&matching->lookup, live, &reason);
  if (step)
    return accept_as(matching, step, live);
  /* A recording that just stops does not say what comes next. But a reply to nothing is wrong
   * whatever follows, and a client needs its answer. */
  bool is_past_recording = !matching->cursor && matching->script->ending != ENDING_WHOLE &&
                           !live->is_reply &&
                           !(live->is_request && matching->script->side == SIDE_BACKEND);
  return (Match){live->is_piece || is_past_recording ? MATCH_TOLERATED : MATCH_NONE,
                 matching->cursor, reason};
}

Match matching_receive(Matching *matching, const Message *live) {
  Side peer = side_peer(matching->script->side);
  uint64_t answered = 0;
  for (const Mark *key = live->keys; key < live->keys + live->key_count; key++) {
    const Exchange *exchange =
        key->kind == MARK_REPLY ? script_pair_key(matching->pairing, peer, key, 0) : NULL;
    if (exchange && !answered)
      answered = exchange->request;
  }
  Match match = answered ? receive_reply(matching, live, matching->replies.items[answered - 1])
                         : receive_other(matching, live);
  if (match.outcome == MATCH_NONE && is_ignored(matching, live))
    match.outcome = MATCH_TOLERATED;
  return match;
}
