/* Finds the recorded message that a live one stands for, among those that answer no request.
 *
 * The two always have the same subject: their label, what they are about and, for a request, the
 * ids in it that we issued. Within a subject, the search prefers the same content and the same
 * references to earlier ids, and then the earliest. Each combination of these has a queue under a
 * hash key, so a search costs the same however many messages are waiting. */
#pragma once

#include "replay/script.h"

typedef struct {
  const Ids *ids;
  Map queues;   /* of StepQueue */
  Map subjects; /* of SubjectTally: those of requests */
  Map fields;   /* of Field, by subject and path */
  Arena arena;
} Lookup;

void lookup_init(Lookup *lookup, const Script *script);
void lookup_free(Lookup *lookup);

/* A step that is neither matched nor skipped. When there is none, `reason` says why in a phrase. */
Step *lookup_find(Lookup *lookup, const Message *live, const char **reason);
