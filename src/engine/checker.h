/* The inside of a checker, which check.c and choose.c share. Callers use check.h. */
#pragma once

#include "engine/backlog.h"
#include "engine/detect.h"
#include "engine/group.h"
#include "engine/run.h"

/* How far the check of one connection has come. */
typedef struct {
  const Protocol *protocol; /* NULL until it is chosen */
  Run *run;                 /* NULL before that, and after the connection's end */
  Waiting *first_waiting, *last_waiting;
  uint64_t frames;   /* that were fed */
  Location last;     /* of the latest item that was run */
  bool is_frameless; /* it had no frame when the protocol was chosen: a frame reopens the choice */
  bool is_end_fed;   /* its own exit or close has come */
  bool is_end_checked;
} ConnectionCheck;

struct Checker {
  const char *name;
  const InputFacts *facts;
  CheckOptions options;
  CheckResult *result;
  bool owns_group;
  VEC(ConnectionCheck) connections; /* by Item.connection */
  Backlog backlog;
  uint64_t items;      /* that were run */
  bool is_input_over;  /* no more items will come */
  bool is_catching_up; /* see checker_catch_up */
  bool has_stopped;
  bool looks_like_log;
  Failure unknown; /* about the first connection of an unknown protocol */

  /* For the connection at the front of the backlog. */
  Detector *detector;
  const Waiting *last_offered;
};

/* Returns false. */
static inline bool checker_stop(Checker *checker, CheckStatus status) {
  checker->result->status = status;
  checker->has_stopped = true;
  return false;
}

static inline bool checker_has_recording(const Checker *checker) {
  return checker->facts->form <= FORM_FIXTURE;
}

static inline bool checker_accepts_unknown(const Checker *checker) {
  return checker->options.accepts_unknown && checker_has_recording(checker);
}

/* Gives the connection its protocol and its run. False after a mistake in a pack. */
bool checker_use_pack(Checker *checker, ConnectionCheck *check, const char *name);

/* Does that for the connection at the front of the backlog, with the pack that its frames point to.
 * False when it is too early to tell, and when the checker has stopped. */
bool checker_choose_protocol(Checker *checker, ConnectionCheck *check);
