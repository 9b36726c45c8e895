/* The model of src/hunt: magitrace replay --check, which hunts for races in a real backend.
 *
 * It plays the client of a fixture, and the rules judge what comes of it. The fixture only says
 * what the client wants, so the backend is free to answer in any legal way.
 *
 * The fixture is read once, into a *plan* (plan.h): the client's frames in order, what each of them
 * waited for, and how far those that the pack calls movable may go. Each *round* (round.h) starts
 * the backend anew, and draws from its seed the *moves* (moves.h): which frames are sent earlier,
 * later or twice, and where a cancel is added. The *client* (client.h) then decides when to send
 * what. For that it *follows* the backend (follow.h): it learns the live ids, and keeps a list of
 * the *work* that is open, which is requests without a reply and whatever the pack says a frame
 * opens, such as a run.
 *
 * The *referee* (referee.h) writes the round's trace and checks it as it grows. The client shows it
 * each frame before sending, and holds back one that would break a rule. It also asks whether the
 * backend still owes anything before it leaves. So the rules alone say what is legal, for both
 * sides, and no finding against the backend follows from a mistake of ours. */
#pragma once

#include "replay/replay.h"

typedef struct {
  uint64_t rounds;
  uint64_t seed;    /* of the first round; each later one has the next. 0 moves nothing */
  const char *path; /* for the trace of the last round that was played, or NULL */
} HuntOptions;

/* Writes its report to standard output. A backend that is found out is no failure. */
bool hunt_run(Input *input, const ReplayOptions *replay, const HuntOptions *options,
              bool *is_caught, Failure *failure);
