/* The `gap` event, which says that messages are missing from an input, and why. */
#pragma once

#include "wire/item.h"

typedef enum {
  GAP_DROPPED, /* by a recorder. The event has no `cause`, or one that is not known */
  GAP_START,   /* a log starts midway */
  GAP_OMITTED, /* a log lacks lines, or has some that cannot be read */
  GAP_OVERLAP, /* from here on, a log may have another connection's messages among this one's */
  GAP_SILENT,  /* a log has nothing from the backend, which may be so or an excerpt */
  /* These stand for one message of the event's `direction`. */
  GAP_CLIPPED,
  GAP_UNPARSED, /* the client says in `detail` that it could not parse it */
} GapCause;

/* NULL for GAP_DROPPED. */
const char *gap_cause_name(GapCause cause);

GapCause gap_cause_of(const JsonNode *event);

static inline bool gap_is_one_message(GapCause cause) {
  return cause >= GAP_CLIPPED;
}

/* What rules are told of the event. The flaw's detail may be written to `detail`. */
Flaw gap_flaw(Buf *detail, const JsonNode *event);
