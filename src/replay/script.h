/* A recording as the steps that one side takes: what it sends, and what it waits for. */
#pragma once

#include "base/map.h"
#include "replay/ids.h"
#include "view/transcript.h"

typedef enum {
  STEP_SEND,
  STEP_STDERR,
  STEP_EXPECT,
  STEP_HANG_UP,
  STEP_SIGNAL,
} StepKind;

typedef struct Step {
  StepKind kind;
  struct Step *next;
  size_t order;        /* rises along the script */
  uint64_t frame;      /* 0 for what is no frame */
  WireMessage message; /* without its nodes */
  Str label;
  FrameIds ids;
  bool is_request;
  bool is_piece; /* of a stream */
  int signal;

  struct Step *request; /* the one that this answers */
  struct Step *reply;   /* the first answer to this; a batch may have several */
  struct Step *next_reply;

  /* For STEP_EXPECT. */
  struct Step *next_alike; /* with the same label */
  size_t turn;             /* how many frames of our own come before it */
  bool is_matched, is_skipped;
} Step;

/* The peer's frames with one label that answer no request, in order. */
typedef struct {
  Step *first, *last;
} Alike;

typedef struct {
  Side side; /* the one that is played */
  Step *first;
  Map by_label; /* of Alike */
  size_t own_frames;

  /* How the recording ends. */
  Ending ending;
  int exit_code, exit_signal;
  bool was_signalled; /* the client asked the backend to end */
  bool has_hung_up;   /* we did, before the peer */
  bool peer_left;     /* it hung up or signalled */
  bool has_peer_noise;
  Arena arena;
} Script;

/* Free the script whatever the outcome. */
bool script_load(Script *script, Transcript *transcript, Side side, Failure *failure);
void script_free(Script *script);
