#include "hunt/send.h"

#include <inttypes.h>

#include "base/clock.h"
#include "replay/mismatch.h"

static Move take_move(Client *client, size_t index) {
  Move *moves = client->moves.items;
  Move move = moves[index];
  memmove(moves + index, moves + index + 1, (--client->moves.count - index) * sizeof *moves);
  return move;
}

static void drop_answered_questions(Client *client, const Message *sent) {
  MESSAGE_SLOTS (slot, sent)
    for (size_t i = client->moves.count; i-- > 0;)
      if (!slot->is_request_id && str_equal(client->moves.items[i].question, slot->id.key))
        take_move(client, i);
}

/* Sends `client->text`, unless the rules object. `step` is its recorded self, or NULL. */
static const Rule *offer(Client *client, const Step *step, bool is_strict) {
  CountSteps counts = step ? client->plan->standings[step->order].counts : (CountSteps){0};
  recount_apply(&client->recount, counts, &client->text);
  Item frame = rewriter_replace(&client->rewriter, step ? step->item : client->plan->sample,
                                buf_str(&client->text));
  const Rule *objection = referee_offer(client->referee, frame, is_strict);
  if (objection) {
    recount_undo(&client->recount);
    return objection;
  }
  item_add_wire(&client->outgoing, &frame);
  Message sent =
      message_read(client->plan->script.describer, frame.value, SIDE_CLIENT, &client->scratch);
  follower_note_sent(&client->follower, &sent, step, referee_frames(client->referee));
  drop_answered_questions(client, &sent);
  client->has_left |= sent.conduct.is_last;
  client->last_traffic = client->last_progress = clock_now();
  return NULL;
}

bool send_recorded(Client *client, size_t index, bool is_strict) {
  const Step *step = client->plan->sends.items[index].step;
  SendRecord *record = &client->experience->sends[index];
  client->text.size = 0;
  follower_add_text(&client->follower, &client->text, &step->message, false);
  const Rule *objection = offer(client, step, is_strict);
  record->objection = objection ? objection : record->objection;
  record->was_sent |= !objection;
  if (objection && !is_strict && client->let_down.text.size == 0)
    page_printf(&client->let_down, STYLE_PLAIN,
                "the backend may be waiting for frame %" PRIu64 ", which would break %s",
                step->frame, objection->id);
  return !objection;
}

static bool send_extra(Client *client, const Movable *movable) {
  client->text.size = 0;
  follower_add_text(&client->follower, &client->text, &movable->message, true);
  return !offer(client, movable->send == NO_SEND ? NULL : movable->step, true);
}

/* Sends a text that has the live ids already. Only a request's own id is replaced. */
static Str own_id_or_live(void *context, const IdSlot *slot) {
  return slot->is_request_id ? follower_fresh_id(context, slot) : slot->id.text;
}

static bool send_text(Client *client, Str text, bool is_strict) {
  Message message;
  if (!message_parse(&message, client->plan->script.describer, text, SIDE_CLIENT, &client->scratch))
    return false;
  client->text.size = 0;
  message_add_text(&client->text, &message, own_id_or_live, &client->follower);
  return !offer(client, NULL, is_strict);
}

static void send_answer(Client *client, const Move *move) {
  /* A refusal is better than an answer that draws a note, and that is better than none. */
  bool is_sent = (move->refusal.size && send_text(client, move->text, true)) ||
                 send_text(client, move->refusal, true) || send_text(client, move->text, false) ||
                 send_text(client, move->refusal, false);
  if (is_sent || client->let_down.text.size)
    return;
  page_add(&client->let_down, STYLE_PLAIN,
           STR("neither the fixture nor the pack has a legal answer to "));
  mismatch_add_frame(&client->let_down, client->plan->script.describer, SIDE_BACKEND, move->asking);
}

void send_plan_repeat(Client *client, const Movable *movable) {
  Move repeat;
  if (movable && moves_draw_repeat(client->plan, client->seed, movable, &repeat))
    VEC_PUSH(&client->moves, repeat);
}

void send_skip(Client *client, size_t send) {
  client->follower.fates[client->plan->sends.items[send].order] = FATE_SKIPPED;
}

static void give_up(Client *client, Move move) {
  if (move.kind == MOVE_SHIFT)
    send_skip(client, move.movable->send);
}

void send_give_up(Client *client, size_t index) {
  give_up(client, take_move(client, index));
}

/* A recorded frame that the rules forbid so early gets another chance, at its latest moment. */
void send_move(Client *client, size_t index, bool is_last_chance) {
  Move move = take_move(client, index);
  if (!move.movable) {
    send_answer(client, &move);
  } else if (move.kind == MOVE_SHIFT ? send_recorded(client, move.movable->send, !is_last_chance)
                                     : send_extra(client, move.movable)) {
    send_plan_repeat(client, move.kind == MOVE_REPEAT ? NULL : move.movable);
    if (move.encores-- && !is_last_chance) {
      move.frames_left = 1;
      move.due_time = 0;
      VEC_PUSH(&client->moves, move);
    }
  } else if (move.kind == MOVE_SHIFT && !is_last_chance && !move.was_forbidden) {
    move.frames_left = HELD;
    move.was_forbidden = true;
    VEC_PUSH(&client->moves, move);
  } else {
    give_up(client, move);
  }
}

void send_plan_answer(Client *client, const Message *live, Arrival arrival) {
  Follower *follower = &client->follower;
  const Conduct *conduct = &live->conduct;
  const Step *reply = arrival.twin ? step_reply(arrival.twin) : NULL;
  Move move = {MOVE_FALLBACK, .question = arrival.new_id, .latest = client->plan->closing,
               .frames_left = HELD};
  client->text.size = 0;
  if (reply && reply->message.key_count == 1 &&
      follower_prospect_of_ids(follower, &reply->message) == PROSPECT_HERE) {
    move = moves_draw_reply(client->plan, client->seed, reply);
    follower_add_text(follower, &client->text, &reply->message, false);
  } else if (live->is_request) {
    /* One that the recorded client left open may stay so, until the backend seems to wait. */
    move.frames_left = arrival.twin && !reply ? HELD : 0;
    move.kind = MOVE_REPLY;
    move.question = (Str){0};
    buf_add(&client->text, conduct->answer);
  } else if (!conduct->refusal.size || !arrival.new_id.size) {
    return;
  }
  move.text = arena_str(&follower->arena, buf_str(&client->text));
  move.refusal = arena_str(&follower->arena, conduct->refusal);
  move.asking = arena_str(&follower->arena, live->text);
  VEC_PUSH(&client->moves, move);
  /* If the recorded run got past this question with no answer, a cancel is the nearest thing. */
  if (move.kind == MOVE_FALLBACK && arrival.twin && conduct->cancel.size) {
    move.refusal = arena_str(&follower->arena, conduct->cancel);
    move.goes_first = true;
    VEC_PUSH(&client->moves, move);
  }
}
