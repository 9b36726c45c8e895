/* replay --compare: keeps what is said in a replay, and compares that with the recording as
 * `magitrace diff` would. */
#pragma once

#include "view/marks.h"
#include "view/transcript.h"

typedef struct {
  const Transcript *recording;
  Buf records; /* of the live conversation */
  Item like;   /* names the recording's connection */
} LiveCopy;

LiveCopy live_copy_start(const Transcript *recording);

/* Takes bytes that were sent or received. Does nothing to a zeroed copy. */
void live_copy_add(LiveCopy *copy, Side side, Str bytes);

/* Writes any differences to standard error. Free `records` whatever the outcome. */
bool live_copy_compare(LiveCopy *copy, const LabelGlobs *ignored, bool *differs, Failure *failure);
