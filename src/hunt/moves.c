#include "hunt/moves.h"

/* Of a long fixture, a round disturbs only about this many frames. */
enum { MOST_DISTURBED = 40 };

enum { MOST_ENCORES = 8, ROUNDS_PER_AMBUSH = 5 };

/* How often a thing is done, in percent. */
enum {
  SHIFTED = 70,
  CANCELLED = 92,
  POLLED = 50,
  REPEATED = 50,
  PAUSED = 50,
  SHIFT_HELD = 40,
  CANCEL_HELD = 5,
  OVERSHOT = 7, /* the count may be past what was recorded, as the live work may be longer */
};

/* SplitMix64. */
static uint64_t roll(Dice *dice) {
  uint64_t bits = dice->state += 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

Dice dice_for(uint64_t seed, MoveChoice choice, size_t subject) {
  Dice dice = {seed};
  dice.state = roll(&dice) + choice;
  dice.state = roll(&dice) + subject;
  return dice;
}

size_t dice_below(Dice *dice, size_t count) {
  return (size_t)(roll(dice) % count);
}

static bool happens(Dice *dice, size_t percent) {
  return dice_below(dice, 100) < percent;
}

static bool is_among_disturbed(Dice *dice, size_t candidates) {
  return dice_below(dice, candidates) < MOST_DISTURBED;
}

/* Mostly none. Otherwise short delays are likelier than long ones. */
static double draw_delay(Dice *dice) {
  double share = (double)dice_below(dice, 1000) / 1000;
  return happens(dice, 65) ? 0 : share * share;
}

/* Counting only landmarks keeps a long stream from taking all the chances. */
static void draw_moment(Dice *dice, size_t frames, size_t landmarks, Move *move) {
  move->counts_pieces = happens(dice, 60);
  size_t count = move->counts_pieces ? frames : landmarks;
  move->frames_left = dice_below(dice, happens(dice, OVERSHOT) ? 3 * count + 3 : count + 1);
  move->delay = draw_delay(dice);
}

static Dice dice_of(const Plan *plan, uint64_t seed, MoveChoice choice, const Movable *movable) {
  return dice_for(seed, choice, (size_t)(movable - plan->movables.items));
}

/* In an ambush everything is held back until the backend asks a question or finishes, and then the
 * cancel goes first. That is too rare a coincidence to leave to each frame's own dice. */
static bool is_ambush(uint64_t seed) {
  return seed % ROUNDS_PER_AMBUSH == 1;
}

bool moves_draw(const Plan *plan, uint64_t seed, const Movable *movable, Move *move) {
  static const struct {
    MoveKind kind;
    size_t drawn, held;
  } odds[] = {[MOVABLE_RECORDED] = {MOVE_SHIFT, SHIFTED, SHIFT_HELD},
              [MOVABLE_CANCEL] = {MOVE_CANCEL, CANCELLED, CANCEL_HELD},
              [MOVABLE_POLL] = {MOVE_REPEAT, POLLED, 0}};
  Dice dice = dice_of(plan, seed, CHOICE_MOVE, movable);
  bool waits = is_ambush(seed) && movable->kind != MOVABLE_POLL;
  if (!seed || !is_among_disturbed(&dice, plan->movables.count) ||
      !(waits || happens(&dice, odds[movable->kind].drawn)))
    return false;
  *move =
      (Move){odds[movable->kind].kind,      movable,
             .earliest = movable->earliest, .latest = movable->latest,
             .frames_left = HELD,           .goes_first = waits && movable->kind == MOVABLE_CANCEL};
  if (movable->kind == MOVABLE_POLL) {
    draw_moment(&dice, movable->frames / 2, movable->landmarks / 2, move);
    move->encores = dice_below(&dice, MOST_ENCORES + 1);
  } else if (!waits && !happens(&dice, odds[movable->kind].held)) {
    /* Once the last frame of its work has come, a cancel is stale, which its repeat tests. */
    size_t spared = movable->kind == MOVABLE_CANCEL ? MIN_OF(movable->landmarks, 2U) : 0;
    draw_moment(&dice, movable->frames - spared, movable->landmarks - spared, move);
  }
  return true;
}

/* Whether the send at this index starts work that outlives it. */
static bool opens_work(const Plan *plan, size_t index) {
  const Step *step = index < plan->closing ? plan->sends.items[index].step : NULL;
  const Step *reply = step ? step_reply(step) : NULL;
  return (step && step->message.conduct.opens.size) || (reply && reply->message.conduct.opens.size);
}

bool moves_draw_repeat(const Plan *plan, uint64_t seed, const Movable *movable, Move *move) {
  Dice dice = dice_of(plan, seed, CHOICE_REPEAT, movable);
  if (!seed || !is_among_disturbed(&dice, plan->movables.count) || !happens(&dice, REPEATED))
    return false;
  *move = (Move){MOVE_REPEAT, movable, .latest = movable->latest};
  switch (dice_below(&dice, 5)) {
  case 0: /* at once */
    break;
  case 1:
    draw_moment(&dice, 3, 3, move);
    break;
  case 2: /* within the next run, which it must leave alone */
    if (opens_work(plan, movable->latest)) {
      move->earliest = move->latest = movable->latest + 1;
      draw_moment(&dice, 4, 4, move);
      break;
    }
    /* fall through */
  default:
    move->frames_left = HELD;
  }
  return true;
}

Move moves_draw_reply(const Plan *plan, uint64_t seed, const Step *reply) {
  Dice dice = dice_for(seed, CHOICE_REPLY, reply->order);
  Move move = {MOVE_REPLY, .earliest = plan->standings[reply->order].next_send,
               .latest = plan->closing};
  if (seed && is_among_disturbed(&dice, plan->sends.count) &&
      (is_ambush(seed) || happens(&dice, SHIFTED))) {
    move.earliest = 0;
    move.frames_left = is_ambush(seed) || happens(&dice, SHIFT_HELD) ? HELD : 0;
  }
  return move;
}

double moves_draw_pause(const Plan *plan, uint64_t seed, size_t send) {
  Dice dice = dice_for(seed, CHOICE_PAUSE, send);
  bool is_paused = seed && is_among_disturbed(&dice, plan->sends.count) && happens(&dice, PAUSED);
  return is_paused ? (double)dice_below(&dice, 1000) / 1000 : 0;
}
