/* Follows a script: matches what the peer says to its steps, and says which step is due. It does no
 * input or output of its own. */
#pragma once

#include "engine/pairing.h"
#include "replay/lookup.h"
#include "view/marks.h"

typedef struct {
  Script *script;
  Describer *describer;
  const LabelGlobs *ignored; /* labels of the peer's frames that neither count nor are waited for */
  Lookup lookup;
  Step *cursor;          /* the first step not yet taken; NULL at the end */
  size_t reached;        /* the order of the latest matched step that is no piece of a stream */
  VEC(Dialogue *) begun; /* those that the peer has begun, in the order in which it did */
  size_t next_begun;     /* the first of them that may still have to be brought forward */
  Pairing *pairing;      /* of the live conversation */
  VEC(Step *) replies;   /* the recorded reply, or NULL, to each request that we have sent */
  Buf text;
  JsonDoc doc;
  Arena scratch;
} Matching;

typedef enum { MATCH_FOUND, MATCH_TOLERATED, MATCH_NONE } MatchOutcome;

typedef struct {
  MatchOutcome outcome;
  /* The one that was found. For MATCH_NONE, the recorded reply to the same request, or else the
   * cursor. */
  const Step *step;
  const char *reason; /* for MATCH_NONE: a phrase, or NULL */
} Match;

void matching_start(Matching *matching, Script *script, Describer *describer,
                    const LabelGlobs *ignored);
void matching_free(Matching *matching);

/* The step of our own that is due, or NULL while the peer owes a frame, and at the end. */
Step *matching_due(Matching *matching);

/* Takes the step that is due, and appends the bytes that it sends, if any. */
void matching_take(Matching *matching, Buf *out);

Match matching_receive(Matching *matching, const Message *live);
