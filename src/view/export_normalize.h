/* Takes out of a recording what differs from one run of a scenario to the next. */
#pragma once

#include "view/transcript.h"

/* Appends JSON Lines with no times, no stderr, and each message whole in one record, renumbered.
 * Stalls, and hang-ups that no traffic follows, are left out unless `keeps_timing`. */
bool export_normalize(Transcript *transcript, bool keeps_timing, Buf *out, Failure *failure);
