/* What --inject and --speed do to the bytes that a replay sends, and to their timing. */
#pragma once

#include "replay/faults.h"
#include "replay/link.h"
#include "replay/script.h"

/* Start with `faults` and `speed` set, and the rest zeroed. */
typedef struct {
  const Faults *faults;
  double speed; /* 0 to send as soon as may be */

  const Fault *latest; /* that has struck, or NULL */
  const Fault *fatal;  /* the one that ends our side, once it has struck; or NULL */
  int64_t resume_time; /* nothing is sent before this */
  const Step *timed;   /* the step for which that was last set */
  Buf swapped;         /* goes after the next frame */
  Buf rest;            /* of a frame that is split */
  size_t piece_size;
} Saboteur;

/* Fails unless each fault names a frame that can have it, and the recording has the times that a
 * speed needs. `name` is for messages. */
bool saboteur_verify(const Saboteur *saboteur, const Script *script, const char *name,
                     Failure *failure);

/* Sends what is left of an earlier frame, as it falls due. Returns whether nothing is left, and the
 * time has come for `step`, which may be NULL. */
bool saboteur_is_ready(Saboteur *saboteur, const Step *step, Outbox *out);

/* For how long nothing will be sent on purpose; 0 when that is not so. */
int64_t saboteur_pause(const Saboteur *saboteur);

/* Queues the step's bytes, as its faults leave them. */
void saboteur_send(Saboteur *saboteur, const Step *step, Str bytes, Outbox *out);

void saboteur_free(Saboteur *saboteur);
