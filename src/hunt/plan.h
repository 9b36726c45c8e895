/* What all rounds need to know about the fixture. "Order" is always a step's, in the script. */
#pragma once

#include "replay/recount.h"
#include "replay/script.h"

#define NO_SEND SIZE_MAX

/* A frame of the client's that is no reply. Replies are not planned: each follows its request. */
typedef struct {
  const Step *step; /* NULL for the hang-up, which is the last of the list */
  size_t order;
  const Step *cue;      /* the backend's last frame since the send before this one, or NULL */
  size_t frames_before; /* how many the backend sent in that time */
} Send;

typedef enum {
  MOVABLE_RECORDED,
  MOVABLE_CANCEL, /* one that the pack offers for some work */
  MOVABLE_POLL,   /* a query from anywhere in the fixture, to be asked during some work */
} MovableKind;

/* A frame that a round may send at a moment of its own choosing. */
typedef struct {
  MovableKind kind;
  Message message;
  const Step *step; /* its own if it is recorded, and otherwise one that starts that work */
  size_t send;      /* its index among the sends if it is recorded, and otherwise NO_SEND */
  /* It may go once the sends before `earliest` are done, and goes at last just before `latest`. */
  size_t earliest, latest;
  size_t frames, landmarks; /* of the backend in that time: all, and with each stream as one */
} Movable;

/* Where a step stands among the recorded work. */
typedef struct {
  const Step *end;    /* of the work that it opens, or NULL */
  const Step *opener; /* the latest notification whose work is open around it, or NULL */
  bool is_in_work;
  size_t horizon;           /* the order at which the latest work that is open after it ends */
  size_t frames, landmarks; /* as in Movable, from the start to here */
  size_t replies;           /* among those frames */
  size_t next_send;         /* the index of the first send that comes after it */
  CountSteps counts;        /* of a frame of ours */
} Standing;

typedef struct {
  const Step *step; /* the first that names the id */
  bool is_request_id;
} FirstUse;

/* The backend's recorded messages with one label, that are about one thing and are no replies. */
typedef struct {
  VEC(const Step *) steps;
} Lookalikes;

typedef struct {
  Script script;
  size_t step_count;   /* more than any order */
  Standing *standings; /* by order */
  VEC(Send) sends;
  size_t closing; /* the index of the send that is the client's last word, or of the hang-up */
  VEC(Movable) movables; /* by `earliest` */
  Map issuers;           /* of FirstUse, by Id.key */
  Map lookalikes;        /* by plan_subject */
  const Item *sample;    /* a frame of the client's, whose framing all others get */
  int64_t highest_id;    /* among the ids that are integers */
  int64_t longest_gap;   /* that the backend took between two frames of its work; 0 with no times */
} Plan;

/* Start with a zeroed plan, and free it whatever the outcome. It borrows from the transcript. */
bool plan_load(Plan *plan, Transcript *transcript, Failure *failure);
void plan_free(Plan *plan);

/* A hash of the message's label, what it is about, and whether it is a request. */
uint64_t plan_subject(const Message *message);

/* The recorded reply to the step's only or first request, or NULL. */
static inline const Step *step_reply(const Step *step) {
  return step->message.is_request ? step->replies[0] : NULL;
}
