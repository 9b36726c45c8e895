/* What a seed makes of the plan. Each choice depends only on the seed and on the frame that it is
 * about, so a seed gives the same moves however the backend's timing falls. */
#pragma once

#include "hunt/plan.h"

typedef enum {
  MOVE_SHIFT,    /* a recorded frame, away from its place */
  MOVE_CANCEL,   /* a cancel that the pack offers */
  MOVE_REPEAT,   /* either of those once more, or a poll */
  MOVE_REPLY,    /* the answer to a request of the backend's */
  MOVE_FALLBACK, /* a refusal or a cancel, for a question that nothing else turns out to answer */
} MoveKind;

/* No count of frames sets such a move off. It goes as late as it may, or when the backend is
 * waiting for us. */
#define HELD SIZE_MAX

/* A frame that waits for its moment. */
typedef struct {
  MoveKind kind;
  const Movable *movable;  /* for the first three kinds */
  Str text, refusal;       /* for the others: what to send, and what if the rules forbid that */
  Str asking;              /* the frame that they answer */
  Str question;            /* of a fallback: the Id.key that another frame would answer it by */
  size_t earliest, latest; /* as in Movable */
  bool was_forbidden;      /* by the rules, so it now waits for its latest moment */

  /* Once it may go and its ids are known, it lets this many of the backend's frames pass. Then it
   * waits for a share of twice their usual gap, since a race may lie between two of them. */
  size_t frames_left;
  bool counts_pieces;
  double delay;
  size_t encores;   /* how often it is to be made again, each time after one more frame */
  bool goes_first;  /* among the moves of its rank that may unblock the backend */
  int64_t due_time; /* 0 until it has counted down */
} Move;

typedef enum {

  CHOICE_MOVE,
  CHOICE_REPEAT,
  CHOICE_REPLY,
  CHOICE_PAUSE,
  CHOICE_RELEASE
} MoveChoice;

/* A stream of random numbers. */
typedef struct {
  uint64_t state;
} Dice;

Dice dice_for(uint64_t seed, MoveChoice choice, size_t subject);

/* From 0 to less than `count`. */
size_t dice_below(Dice *dice, size_t count);

/* Each gives false where the seed leaves things as they were recorded. */
bool moves_draw(const Plan *plan, uint64_t seed, const Movable *movable, Move *move);
bool moves_draw_repeat(const Plan *plan, uint64_t seed, const Movable *movable, Move *move);

/* When to send this recorded reply. */
Move moves_draw_reply(const Plan *plan, uint64_t seed, const Step *reply);

/* For what share of the longest pause to pause before a send that stays in its place. */
double moves_draw_pause(const Plan *plan, uint64_t seed, size_t send);
