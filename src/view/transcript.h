/* An input with its exact bytes and with what the pack says of it: either record by record, or as
 * whole messages, however the records divided them. */
#pragma once

#include "engine/describe.h"
#include "view/input.h"
#include "view/wire.h"

/* A header, an event, or one message. */
typedef struct {
  const Record *record; /* the one in which it ends */
  bool is_message;
  Side side;
  WireMessage message;
  Description description; /* of a frame */
} Passage;

/* What these are given lasts only for the call. */
typedef void (*RecordVisitor)(void *context, const Record *record);
typedef void (*PassageVisitor)(void *context, const Passage *passage);

typedef struct {
  Input *input;
  CheckResult check;
  Describer *describer;
  VEC(uint8_t) senders; /* by the pack, the Side of each frame that has no direction */
} Transcript;

/* Checks the input, to learn its protocol. Close the transcript whatever the outcome. */
bool transcript_open(Transcript *transcript, Input *input, Failure *failure);
void transcript_close(Transcript *transcript);

/* A bare frame comes with its sender, and a pretty-printed one compact. Titles are left out. */
bool transcript_read_records(Transcript *transcript, RecordVisitor visit, void *context,
                             Failure *failure);

/* Frames are the ones that a check finds, and come in the same order. */
bool transcript_read(Transcript *transcript, PassageVisitor visit, void *context, Failure *failure);
