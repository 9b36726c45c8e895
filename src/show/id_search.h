/* Finds the frames that belong to one id, such as a run's or a request's. They are:
 *
 *   - those that hold it where the pack marks an id, a request or a reply;
 *   - the reply to each of those, or the request that it answers; and
 *   - if it is a request's own id, those that hold an id which that request was the first to name,
 *     such as a progress token, for as long as the request is open. */
#pragma once

#include "base/map.h"
#include "engine/pairing.h"

/* Zero it, then set `wanted`. With "…" in front, as a gist shows it, that is the id's end. */
typedef struct {
  const char *wanted;
  Map frames;        /* the numbers of those that belong */
  Map open_requests; /* likewise, of the open ones that have the id as their own */
  Map first_frames;  /* for each id of any kind, the uint64_t frame that was the first to name it */
  Buf key;
  Arena scratch;
} IdSearch;

/* Takes each frame in turn, with the exchanges that it completes. */
void id_search_add(IdSearch *search, const Item *frame, Description description,
                   Exchanges answered);

bool id_search_has(const IdSearch *search, uint64_t frame);
void id_search_free(IdSearch *search);
