/* Decides, all through a round, which frame to send next.
 *
 * A cursor goes along the plan's sends. One that stays in its place must wait for the work that was
 * over before it in the recording, and for the ids that it names. It also waits for its cue, but
 * only as long as that may still come. Frames that were moved, and replies, wait in a list of moves
 * meanwhile. When the backend falls silent it may be waiting for us, so then one of those goes. */
#pragma once

#include "base/style.h"
#include "hunt/follow.h"
#include "hunt/moves.h"
#include "hunt/referee.h"

/* What became of one send over all rounds, so that a hunt which tests nothing can say so. */
typedef struct {
  bool was_sent;
  bool was_answered_alike; /* its reply had the recorded label */
  bool was_answered_otherwise;
  const Rule *objection; /* the latest that kept it back, or NULL */
} SendRecord;

/* What lasts from round to round. */
typedef struct {
  SendRecord *sends; /* by index */
  int64_t pace;      /* the longest that the backend has taken between two frames, within bounds */
} Experience;

typedef enum { CLIENT_PLAYING, CLIENT_DONE, CLIENT_STUCK } ClientState;

typedef struct {
  const Plan *plan;
  Referee *referee;
  Experience *experience;
  uint64_t seed;
  int64_t timeout;

  ClientState state;
  Work awaited;  /* when stuck: for what. Its `frame` is 0 if that is the backend's first frame */
  Buf outgoing;  /* for the caller to send and empty */
  Page let_down; /* why a hang would be our own fault, or empty */
  bool has_left; /* our last word is sent */

  Follower follower;
  Recount recount;
  VEC(Move) moves;
  size_t cursor;
  size_t next_movable;      /* the first that has not been drawn */
  const Movable **in_place; /* by send: its movable, once that is drawn to stay */
  bool *is_moved;           /* by send */
  bool is_in_stream;        /* the backend's latest notification was a piece of one */
  bool has_given_up_cue;
  int64_t pause_end;       /* 0 until the send at the cursor is otherwise ready */
  size_t frames_at_cursor; /* of the backend, since the cursor last moved */
  uint64_t frames_received;
  uint64_t debts_seen_at; /* the frame count when the rules last said that something is owed */
  int64_t last_traffic, last_received, last_progress;
  int64_t usual_gap; /* between the backend's latest frames */
  Dice dice;
  Rewriter rewriter;
  Buf text;
  Arena scratch;
} Client;

/* Set the members above `state` first, and leave the rest zeroed. */
void client_start(Client *client);
void client_free(Client *client);

/* Takes a frame of the backend's, which the referee has seen. */
void client_receive(Client *client, const JsonNode *frame);

/* Sends whatever is due by now. */
void client_act(Client *client);
