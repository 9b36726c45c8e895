/* magitrace replay: plays one side of a recording against a live peer.
 *
 * The recording becomes a script (script.h): a list of steps, each something to send or a message
 * to wait for. A cursor moves along it, sends what is ours, and stops at the first message of the
 * peer's that has not come yet. So nothing is sent before what may have caused it.
 *
 * The peer need not repeat the recording exactly. Each message that it sends is matched to a step,
 * wherever that is in the script (match.h). A reply is matched by the request that it answers, and
 * anything else by its label, what it is about and its content (lookup.h). The ids that the peer
 * chooses take the place of the recorded ones (ids.h), and calls that do not depend on each other
 * may change places (dialogue.h). All knowledge of the protocol comes from the pack's marks
 * (message.h).
 *
 * A message that matches no step, or a step that is waited for in vain, ends the replay with a
 * report (mismatch.h). Our bytes go through saboteur.h, which may delay or damage them on purpose,
 * and then link.h, which never blocks on a write. */
#pragma once

#include "replay/faults.h"
#include "view/input.h"
#include "view/marks.h"

typedef struct {
  char *const *command; /* the backend to drive; NULL to be the backend, on standard streams */
  int64_t timeout;      /* microseconds without progress; 0 for no limit */
  LabelGlobs ignored;   /* labels of the peer's frames that neither count nor are waited for */
  bool compares;        /* any difference that `magitrace diff` would report is a failure too */
  Faults faults;
  double speed; /* how much faster than recorded; 0 for no waiting at all */
} ReplayOptions;

/* How the program should end: as a recorded backend did, or with 1 after a mismatch. */
typedef struct {
  int code;
  int signal; /* 0 unless the recorded backend died of one by itself */
} ReplayEnd;

/* A mismatch is explained on standard error, and is no failure. */
bool replay_run(Input *input, const ReplayOptions *options, ReplayEnd *end, Failure *failure);
