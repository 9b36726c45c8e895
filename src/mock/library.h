/* The fixtures of a mock, cut into entries.
 *
 * A reply belongs to its request. Any other message of the backend's belongs to the client's latest
 * with the same topic. Failing that, it belongs to one that names one of its ids, and the youngest
 * such id decides: a progress token or a run, rather than a session. Where there is none, it
 * belongs to the latest request that is open, or else to whatever the client said last. */
#pragma once

#include "base/vec.h"
#include "replay/message.h"
#include "replay/recount.h"
#include "view/transcript.h"

/* A message of the backend's. */
typedef struct Response {
  struct Response *next;
  Message message;
  CountSteps counts;
  size_t answers_before; /* how many of its entry's questions the client had answered by then */
} Response;

typedef struct Fixture Fixture;

typedef struct {
  Fixture *fixture;
  Message trigger; /* the client's; empty for what the backend said before the client spoke */
  uint64_t frame;
  Response *first, *last;
  bool has_reply;
  size_t answers; /* so far, while loading */

  bool was_played;
  uint64_t played_for; /* a hash of the live ids that the trigger named then */
} MockEntry;

typedef struct {
  size_t age; /* counts the fixture's ids in the order in which they came up */
  bool is_backends;
  MockEntry *namer; /* the latest whose trigger names it, or whose reply brought it up */
} RecordedName;

struct Fixture {
  Transcript transcript;
  Map names; /* of RecordedName, by Id.key */
  MockEntry *greeting;
  MockEntry *handshake; /* the first request, if it is the only one with its label; or NULL */

  /* Both are kept by names.c. */
  Map live_ids; /* of Id, by the recorded key: the latest that it stood for */
  Map meanings; /* of Str, by the live key: the recorded key */
};

/* The entries whose triggers have the same label and content, in the recorded order. */
typedef struct {
  VEC(MockEntry *) entries;
  size_t first_unplayed; /* all before it were played for the ids with this hash: */
  uint64_t played_for;
} Shelf;

/* A zeroed one is empty. */
typedef struct {
  VEC(Fixture *) fixtures;
  Describer *describer;
  Framing framing; /* of the recorded backend */
  Map shelves;
  /* The ids that all frames of the first fixture's backend have, such as that of its process. They
   * stay the same whichever fixture a message is from. */
  VEC(IdSlot) identity;
  bool has_requests; /* if the pack marks none, any frame may be one */
  int64_t highest_id;
  Arena arena;
} Library;

/* The input must outlast the library. */
bool library_add(Library *library, Input *input, Failure *failure);
void library_free(Library *library);

/* NULL when nothing like the message was recorded. */
Shelf *library_shelf(const Library *library, const Message *message);

/* The part of the identity that has the slot's place, or NULL. */
const IdSlot *library_identity(const Library *library, const IdSlot *slot);
