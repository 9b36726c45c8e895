/* One round: starts the backend, plays the client against it, and sees it out. */
#pragma once

#include "base/style.h"
#include "hunt/client.h"
#include "replay/link.h"

typedef enum {
  ROUND_PASSED,
  ROUND_FINDING, /* the rules blame the backend */
  ROUND_TROUBLE, /* the backend hung, left early or failed, in a way that no rule had named */
  ROUND_VOID,    /* our own client went wrong first, so the round says nothing of the backend */
} RoundOutcome;

typedef struct {
  RoundOutcome verdict;
  const Finding *finding; /* for ROUND_FINDING */
  Page account;           /* for the other two: what happened, in one line */
  Referee referee;        /* has the trace */

  Client client;
  Link link;
  bool has_heard_eof;
  uint64_t findings_before_trouble;
} Round;

/* Set the client's `plan`, `experience`, `seed` and `timeout`, and zero the rest. Free the round
 * whatever the outcome. */
bool round_play(Round *round, const Transcript *fixture, char *const *command, Failure *failure);
void round_free(Round *round);
