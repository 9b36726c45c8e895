/* Follows the live backend through one round: which recorded frame each of its frames is the twin
 * of, if any; which ids it uses in place of the recorded ones; and which work is open. A frame with
 * no twin is nothing wrong, and a twin that is mistaken costs no more than a stale id in a frame of
 * ours. */
#pragma once

#include "hunt/plan.h"

/* A request of ours that has no reply yet, or something that a frame has opened. */
typedef struct {
  uint64_t frame;  /* the live one that started it */
  Side side;       /* of that frame */
  Str text;        /* its JSON */
  Str id;          /* the Id.key of a request */
  size_t start;    /* the order of its twin */
  size_t due;      /* a send of a higher order waits for it */
  const Step *end; /* the recorded step that ends it, or NULL */
  /* It never ended in the recording, or we have called it off. Only the rules can tell whether it
   * has to end. */
  bool is_doubtful;
} Work;

typedef enum { FATE_OPEN, FATE_DONE, FATE_SKIPPED } Fate;

/* Whether something that a frame needs is there. */
typedef enum {
  PROSPECT_HERE,
  PROSPECT_UNKNOWN, /* no known work leads to it, so only time can tell */
  PROSPECT_AT_WORK, /* the work that brought it in the recording is still open */
  PROSPECT_GONE,
} Prospect;

/* Start with `plan` set and the rest zeroed, and call follower_start. */
typedef struct {
  const Plan *plan;
  Fate *fates;       /* by order: whether the step was sent, or its twin came */
  Map requests;      /* of Work, by the live key */
  Map opened;        /* likewise */
  Map ended;         /* of uint64_t: the frame of each end that came with nothing open */
  Map live_ids;      /* of Id, by the recorded Id.key */
  Map seen;          /* of Str, by the live Id.key: the recorded one, which may be empty */
  Map first_unseen;  /* of size_t, by subject: an index into its lookalikes */
  size_t last_sent;  /* the order of the latest send that cannot move */
  int64_t fresh_ids; /* how many have been made up */
  Arena arena;
} Follower;

void follower_start(Follower *follower, const Plan *plan);
void follower_free(Follower *follower);

typedef struct {
  const Step *twin; /* or NULL */
  Str new_id;       /* the key of the last id in it that nobody had named before, or empty */
  bool is_progress; /* it has a twin, or it ended some work */
} Arrival;

Arrival follower_receive(Follower *follower, const Message *live, uint64_t frame);

/* `step` is the recorded one that was sent, perhaps for the second time; NULL for any other frame.
 */
void follower_note_sent(Follower *follower, const Message *live, const Step *step, uint64_t frame);

/* Of the backend's recorded frame. */
Prospect follower_prospect(const Follower *follower, const Step *step);

/* Of all the ids that a recorded frame of ours names: the poorest of their prospects. */
Prospect follower_prospect_of_ids(const Follower *follower, const Message *message);

/* A request id that is not in use, as JSON of the same type as the slot has. */
Str follower_fresh_id(Follower *follower, const IdSlot *slot);

/* Appends its text with the live ids. If `is_extra`, a request gets an id that is not in use. */
void follower_add_text(Follower *follower, Buf *out, const Message *message, bool is_extra);

/* The oldest work that a send of this order has to wait for, or NULL. Doubtful work comes last. */
Work *follower_awaited(const Follower *follower, size_t order);

/* Stops waiting for it. */
void follower_excuse(Work *work);
