#include "hunt/client.h"

#include "base/clock.h"
#include "hunt/send.h"

/* Bounds on what the backend's pace is taken to be. Twice its pace counts as silence. */
#define FASTEST_PACE MILLISECONDS(25)
#define SLOWEST_PACE SECONDS(2)
/* A guess at the time between its frames, until it has shown that. */
#define FIRST_GAP MILLISECONDS(5)
/* So much is silence enough when the backend has asked us something. */
#define THINKING_TIME MILLISECONDS(15)
#define LONGEST_PAUSE MILLISECONDS(50)
/* For a frame that no known work leads to, on top of the usual silence. */
#define PATIENCE SECONDS(1)

/* A backend that talks on without getting anywhere hangs too, after this many timeouts. */
enum { TIMEOUTS_OF_CHATTER = 6 };

enum { OVERRUN_FACTOR = 4, OVERRUN_FRAMES = 50 };

static const Send *current(const Client *client) {
  return &client->plan->sends.items[client->cursor];
}

static void draw_moves(Client *client) {
  const Plan *plan = client->plan;
  for (; client->next_movable < plan->movables.count; client->next_movable++) {
    const Movable *movable = &plan->movables.items[client->next_movable];
    if (movable->earliest > client->cursor)
      return;
    Move move;
    bool is_drawn = moves_draw(plan, client->seed, movable, &move);
    if (is_drawn)
      VEC_PUSH(&client->moves, move);
    if (movable->send != NO_SEND) {
      client->is_moved[movable->send] = is_drawn;
      client->in_place[movable->send] = is_drawn ? NULL : movable;
    }
  }
}

void client_start(Client *client) {
  const Plan *plan = client->plan;
  follower_start(&client->follower, plan);
  client->recount = (Recount){plan->script.describer, SIDE_CLIENT};
  client->in_place = mem_zeroed(plan->sends.count, sizeof(const Movable *));
  client->is_moved = mem_zeroed(plan->sends.count, sizeof(bool));
  client->last_traffic = client->last_progress = clock_now();
  client->usual_gap = FIRST_GAP;
  client->dice = dice_for(client->seed, CHOICE_RELEASE, 0);
  if (!client->experience->pace)
    client->experience->pace = MIN_OF(MAX_OF(plan->longest_gap, FASTEST_PACE), SLOWEST_PACE);
  draw_moves(client);
}

void client_free(Client *client) {
  follower_free(&client->follower);
  recount_free(&client->recount);
  VEC_FREE(&client->moves);
  free(client->in_place);
  free(client->is_moved);
  rewriter_free(&client->rewriter);
  buf_free(&client->outgoing);
  buf_free(&client->let_down.text);
  buf_free(&client->text);
  arena_free(&client->scratch);
}

static Prospect prospect_of_move(const Client *client, const Move *move) {
  return move->movable ? follower_prospect_of_ids(&client->follower, &move->movable->message)
                       : PROSPECT_HERE;
}

static bool is_armed(const Client *client, const Move *move) {
  return move->earliest <= client->cursor && prospect_of_move(client, move) == PROSPECT_HERE;
}

/* ---- Receiving ---- */

static void note_reply(Client *client, const Message *live, const Step *twin) {
  size_t send = client->plan->standings[twin->requests->step->order].next_send - 1;
  SendRecord *record = &client->experience->sends[send];
  *(str_equal(live->label, twin->message.label) ? &record->was_answered_alike
                                                : &record->was_answered_otherwise) = true;
}

/* A cancel is aimed at a moment of the work, which the replies to our polls say nothing about. */
static void count_down(Client *client, const Message *live) {
  bool is_landmark = !live->is_piece || !client->is_in_stream;
  VEC_EACH (move, &client->moves)
    if (move->frames_left && move->frames_left != HELD && (move->counts_pieces || is_landmark) &&
        !(live->is_reply && move->kind == MOVE_CANCEL) && is_armed(client, move))
      move->frames_left--;
  client->is_in_stream = live->is_reply ? client->is_in_stream : live->is_piece;
}

static void receive_message(Client *client, const Message *live) {
  count_down(client, live);
  Arrival arrival = follower_receive(&client->follower, live, referee_frames(client->referee));
  if (arrival.is_progress)
    client->last_progress = clock_now();
  if (arrival.twin && arrival.twin->requests)
    note_reply(client, live, arrival.twin);
  if (!client->has_left)
    send_plan_answer(client, live, arrival);
}

void client_receive(Client *client, const JsonNode *frame) {
  int64_t now = clock_now();
  int64_t *pace = &client->experience->pace;
  if (client->last_received == client->last_traffic) {
    int64_t gap = MIN_OF(now - client->last_received, SLOWEST_PACE);
    *pace = MAX_OF(*pace, gap);
    client->usual_gap = (client->usual_gap + gap) / 2;
  }
  client->last_received = client->last_traffic = now;
  client->frames_received++;
  client->frames_at_cursor++;
  arena_reset(&client->scratch);
  MessageList members =
      message_read_members(client->plan->script.describer, frame, SIDE_BACKEND, &client->scratch);
  for (size_t i = 0; i < members.count; i++)
    receive_message(client, &members.items[i]);
}

/* ---- Waiting ---- */

static int64_t silence(const Client *client) {
  return clock_now() - client->last_traffic;
}

static bool is_silent(const Client *client, int64_t longer) {
  return silence(client) >= MIN_OF(2 * client->experience->pace + longer, client->timeout);
}

static bool has_timed_out(const Client *client) {
  return silence(client) >= client->timeout ||
         (clock_now() - client->last_progress) / TIMEOUTS_OF_CHATTER >= client->timeout;
}

/* Whether the backend has said far more than it did before the send at the cursor. */
static bool has_overrun(const Client *client) {
  return client->frames_at_cursor >
         OVERRUN_FACTOR * current(client)->frames_before + OVERRUN_FRAMES;
}

static bool is_worth_waiting(const Client *client, Prospect prospect) {
  if (prospect == PROSPECT_HERE || prospect == PROSPECT_GONE || has_timed_out(client))
    return false;
  return prospect == PROSPECT_AT_WORK || !client->frames_received || !is_silent(client, PATIENCE);
}

static bool make_timed_move(Client *client) {
  VEC_EACH (move, &client->moves) {
    if (move->frames_left || !is_armed(client, move))
      continue;
    if (!move->due_time)
      move->due_time = clock_now() + (int64_t)(2 * move->delay * (double)client->usual_gap);
    if (clock_now() >= move->due_time) {
      send_move(client, (size_t)(move - client->moves.items), false);
      return true;
    }
  }
  return false;
}

static bool is_asked(const Client *client) {
  VEC_EACH (move, &client->moves)
    if (!move->movable)
      return true;
  return false;
}

/* How well the move serves to unblock the backend; 0 for not at all. */
static int urgency_of(const Client *client, const Move *move) {
  if (move->kind == MOVE_FALLBACK)
    return is_silent(client, 0) || has_timed_out(client) ? 1 + move->goes_first : 0;
  if (move->kind == MOVE_REPEAT || move->was_forbidden ||
      (move->kind != MOVE_REPLY && !is_armed(client, move)))
    return 0;
  /* A cancel that is aimed at a later moment should get the chance to reach it. */
  return move->kind == MOVE_CANCEL && move->frames_left != HELD ? 3 : 4 + move->goes_first;
}

/* The backend may be waiting for one of the frames that we hold back. */
static bool unblock(Client *client) {
  bool is_stalled = is_asked(client) ? silence(client) >= THINKING_TIME : is_silent(client, 0);
  if (!is_stalled && !has_overrun(client) && !has_timed_out(client))
    return false;
  const Move *chosen = NULL;
  size_t rivals = 0;
  int most = 1;
  VEC_EACH (move, &client->moves) {
    int urgency = urgency_of(client, move);
    rivals = urgency > most ? 0 : rivals;
    most = MAX_OF(most, urgency);
    if (urgency == most && dice_below(&client->dice, ++rivals) == 0)
      chosen = move;
  }
  if (!chosen)
    return false;
  send_move(client, (size_t)(chosen - client->moves.items), false);
  client->frames_at_cursor = 0;
  return true;
}

/* It is no hang as long as we hold back anything that might help. */
static void get_stuck(Client *client, const Work *work) {
  if (unblock(client))
    return;
  client->state = CLIENT_STUCK;
  client->awaited = work ? *work : (Work){0};
}

/* Asks the rules once for each state of the conversation, since that means a whole check. */
static bool is_owed(Client *client, uint64_t frame) {
  uint64_t frames = referee_frames(client->referee);
  if (client->debts_seen_at != frames && !referee_sees_debt(client->referee, frame))
    return false;
  client->debts_seen_at = frames;
  return true;
}

static bool work_is_over(Client *client) {
  for (Work *work; (work = follower_awaited(&client->follower, current(client)->order));) {
    if (work->is_doubtful && (is_silent(client, 0) || has_timed_out(client)) &&
        !is_owed(client, work->frame)) {
      follower_excuse(work);
      continue;
    }
    if (has_timed_out(client))
      get_stuck(client, work);
    return false;
  }
  return true;
}

static bool cue_is_over(Client *client) {
  const Step *cue = current(client)->cue;
  Prospect prospect = cue ? follower_prospect(&client->follower, cue) : PROSPECT_HERE;
  if (prospect == PROSPECT_UNKNOWN && !client->frames_received && has_timed_out(client))
    get_stuck(client, NULL);
  bool is_stalled = prospect == PROSPECT_AT_WORK && client->frames_received && is_silent(client, 0);
  client->has_given_up_cue |=
      is_stalled || has_overrun(client) || !is_worth_waiting(client, prospect);
  return client->has_given_up_cue && client->state == CLIENT_PLAYING;
}

/* The first move that may not pass the cursor, or NULL. */
static Move *overdue_move(const Client *client) {
  Move *waiting = NULL;
  VEC_EACH (move, &client->moves) {
    if (move->latest > client->cursor)
      continue;
    if (prospect_of_move(client, move) == PROSPECT_HERE)
      return move;
    waiting = waiting ? waiting : move;
  }
  return waiting;
}

static bool settle_overdue(Client *client, Move *move) {
  size_t index = (size_t)(move - client->moves.items);
  Prospect prospect = prospect_of_move(client, move);
  if (prospect == PROSPECT_HERE && move->kind != MOVE_FALLBACK)
    send_move(client, index, true);
  else if (!is_worth_waiting(client, prospect))
    send_give_up(client, index);
  else
    return false;
  return true;
}

/* A late frame of the backend's needs a moment in which to show. */
static bool pause_is_over(Client *client) {
  double share = moves_draw_pause(client->plan, client->seed, client->cursor);
  if (client->cursor == client->plan->closing)
    share = 1;
  if (!client->pause_end)
    client->pause_end = client->last_traffic + (int64_t)(share * LONGEST_PAUSE);
  return clock_now() >= client->pause_end;
}

static void advance(Client *client) {
  client->cursor++;
  client->has_given_up_cue = false;
  client->pause_end = 0;
  client->frames_at_cursor = 0;
  draw_moves(client);
}

/* The rules may know of debts that no mark tells of. */
static void leave_if_nothing_is_owed(Client *client) {
  bool is_changing = client->debts_seen_at && !is_silent(client, 0);
  if (has_timed_out(client) || (!is_changing && !is_owed(client, 0)))
    client->state = CLIENT_DONE;
}

static bool move_cursor(Client *client) {
  const Step *step = current(client)->step;
  Move *overdue = overdue_move(client);
  if (client->is_moved[client->cursor] && !overdue) {
    advance(client);
    return true;
  }
  if (!work_is_over(client) || !cue_is_over(client))
    return false;
  if (overdue)
    return settle_overdue(client, overdue);
  Prospect prospect =
      step ? follower_prospect_of_ids(&client->follower, &step->message) : PROSPECT_HERE;
  if (is_worth_waiting(client, prospect) || !pause_is_over(client))
    return false;
  if (!step) {
    leave_if_nothing_is_owed(client);
    return false;
  }
  if (prospect == PROSPECT_HERE && send_recorded(client, client->cursor, false))
    send_plan_repeat(client, client->in_place[client->cursor]);
  else
    send_skip(client, client->cursor);
  if (!step->message.conduct.is_movable)
    client->follower.last_sent = step->order;
  advance(client);
  return true;
}

void client_act(Client *client) {
  while (client->state == CLIENT_PLAYING) {
    arena_reset(&client->scratch);
    if (client->has_left)
      client->moves.count = 0;
    if (!make_timed_move(client) && !move_cursor(client) &&
        (client->state != CLIENT_PLAYING || !unblock(client)))
      return;
  }
}
