/* A recording as the steps that one side takes: what it sends, and what it waits for. */
#pragma once

#include "engine/pairing.h"
#include "replay/ids.h"
#include "view/transcript.h"

typedef enum {
  STEP_SEND,
  STEP_STDERR,
  STEP_EXPECT,
  STEP_HANG_UP,
  STEP_SIGNAL,
} StepKind;

typedef struct Dialogue Dialogue;

typedef struct StepList {
  struct Step *step;
  struct StepList *next;
} StepList;

/* One thing to do or to wait for. Each member of a batch of the peer's is a step of its own. */
typedef struct Step {
  StepKind kind;
  struct Step *previous, *next;
  size_t order;     /* rises along the recording */
  uint64_t frame;   /* its number; 0 for what is no frame */
  int64_t time;     /* as recorded, or NO_TIME */
  Message message;  /* what is no frame has only its text */
  const Item *item; /* what we send, in the transcript */
  int signal;

  StepList *requests;    /* those that this answers; a batch of ours may answer several */
  struct Step **replies; /* for each of the message's keys, the answer to that request, or NULL */
  Dialogue *dialogue;    /* or NULL */

  /* For STEP_EXPECT. */
  size_t frames_sent_before; /* equal for messages that the peer may send in either order */
  bool is_matched, is_skipped;
  int64_t matched_at; /* by clock_now */
} Step;

static inline bool step_is_awaited(const Step *step) {
  return step->kind == STEP_EXPECT && !step->is_matched && !step->is_skipped;
}

typedef struct {
  Side side; /* the one that is played */
  Describer *describer;
  Step *first;
  Ids ids;

  /* How the recording ends. */
  Ending ending;
  int exit_code, exit_signal;
  bool was_signalled; /* the client asked the backend to end */
  bool has_hung_up;   /* we did, before the peer */
  bool peer_left;     /* it hung up or signalled */
  bool has_peer_noise;
  Arena arena;
} Script;

/* Start with a zeroed script, and free it whatever the outcome. It borrows from the transcript. */
bool script_load(Script *script, Transcript *transcript, Side side, Failure *failure);
void script_free(Script *script);

/* Fails for a bare frame whose pack cannot tell who sent it. */
bool script_knows_every_sender(const Transcript *transcript, Failure *failure);

/* Gives one request or reply mark to the pairing, under a number of the caller's in place of a
 * frame's, so that each request of a batch can be told apart. Returns the exchange that it
 * completes, or NULL. */
const Exchange *script_pair_key(Pairing *pairing, Side side, const Mark *key, uint64_t number);
