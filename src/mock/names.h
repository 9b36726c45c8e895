/* The ids of a mock's live conversation, and which entry a live message asks for.
 *
 * The client's ids are taken from the live message that set a play off. The backend's are sent as
 * they were recorded, unless they have been issued already: then "run-1" becomes "run-1-2". A live
 * message that names one of them can only pick an entry that was recorded for it. An entry of
 * another fixture will do too, so that a session that one fixture opens serves them all. */
#pragma once

#include "mock/library.h"

/* Start with `library` set and the rest zeroed. */
typedef struct {
  Library *library;
  Map issued; /* of size_t, by Id.key: how often each live id of the backend's was wanted */
  Arena arena;
} Names;

/* The ids of one play. Start with `entry` set and the rest zeroed. */
typedef struct {
  const MockEntry *entry;
  Map ids; /* of Id, by the recorded key. Empty where the live message lacks it */
} Casting;

/* Of equal entries, each is played once in the recorded order, and then the last one again and
 * again. NULL when there is none. `is_repeat` tells whether it has been played for the very ids of
 * ours that the message names. */
MockEntry *names_choose(Names *names, const Message *live, bool *is_repeat);

void names_cast(Names *names, Casting *casting, const Message *live);

/* Whether the message names an id that the recorded trigger had and the live one has not, as
 * progress does that nobody asked for. */
bool names_lack(const Casting *casting, const Message *message);

/* Appends the message's text with live ids. With no casting, it is a text from the pack, which
 * lacks only the backend's identity. */
void names_add_text(Names *names, Casting *casting, const Message *message, Buf *out);

void names_free(Names *names);
