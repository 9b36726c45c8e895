/* replay --compare: keeps what is said in a replay, and compares that with the recording as
 * `magitrace diff` would. */
#pragma once

#include "view/marks.h"
#include "view/transcript.h"

/* Appends bytes that were sent or received to `said`, as a record. Does nothing for NULL. */
void compare_keep(Buf *said, Side side, Str bytes);

/* Writes any differences to standard error. */
bool compare_replay(const Transcript *recording, Str said, const LabelGlobs *ignored, bool *differs,
                    Failure *failure);
