/* An input as whole messages with their exact bytes, however its records divided them, and with
 * what the pack says of each. */
#pragma once

#include "engine/describe.h"
#include "trace/records.h"
#include "view/input.h"
#include "view/wire.h"

/* A header, an event, or one message. */
typedef struct {
  const Record *record; /* the one in which it ends */
  bool is_message;
  Side side; /* of a bare frame, as the pack has it */
  WireMessage message;
  Description description; /* of a frame */
} Passage;

typedef void (*PassageVisitor)(void *context, const Passage *passage);

typedef struct {
  Input *input;
  CheckResult check;
  Describer *describer;
  VEC(uint8_t) senders; /* the Side of each frame that is a record of its own */
} Transcript;

/* Checks the input, to learn its protocol. Close the transcript whatever the outcome. */
bool transcript_open(Transcript *transcript, Input *input, Failure *failure);
void transcript_close(Transcript *transcript);

/* A passage lasts only for the call that is given it. */
bool transcript_read(Transcript *transcript, bool masks_secrets, PassageVisitor visit,
                     void *context, Failure *failure);

/* The input's records alone, with no pack. */
Records *transcript_records(const Input *input, Failure *failure);
