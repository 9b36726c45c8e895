/* Translates between the ids of the recording and those of the live conversation.
 *
 * An id belongs to the side that used it first in the recording. Ours are sent as they were
 * recorded, so the peer must repeat them. The peer's are bound to whatever the live peer has in
 * their place, and are rewritten in what we send. */
#pragma once

#include "base/map.h"
#include "replay/message.h"

/* Start with a zeroed one. All keys but those of `kinds` are Id.key. */
typedef struct {
  Map recorded; /* of RecordedId */
  Map kinds;    /* of IdKind, by name */
  Map by_live;  /* of Str: the recorded id that a live one stands for */
  Arena arena;
} Ids;

void ids_free(Ids *ids);

/* Call this for each message of the recording in turn, before anything below. */
void ids_add_recorded(Ids *ids, Message *message, bool is_ours);

/* A hash of the ids in a peer's request that are of a kind which only we issue, such as a cursor
 * or a session's id. A request with other such ids asks for something else. */
uint64_t ids_hash_issued(const Ids *ids, const Message *request);

/* Hashes of the earlier ids that a message refers to, in the recording's terms. They are equal for
 * a recorded and a live message that refer to the same things. */
uint64_t ids_hash_recorded_references(const Message *recorded);
uint64_t ids_hash_live_references(const Ids *ids, const Message *live);

typedef enum {
  IDS_AGREE,
  IDS_DIFFER,     /* one has a known id where the other has a new one */
  IDS_CONTRADICT, /* they refer to two different things */
} IdAgreement;

IdAgreement ids_compare(const Ids *ids, const Message *recorded, const Message *live);

/* Notes that the live message is this recorded one. */
void ids_match(Ids *ids, Message *recorded, const Message *live);

/* From here on, rewrite the ids of this matched message as the peer had them. Call this and the
 * next in the order of play, so that an id that is used again means the right thing each time. */
void ids_adopt(Ids *ids, const Message *matched);

/* Appends the text of one of our messages, with the peer's live ids. */
void ids_rewrite(const Ids *ids, Buf *out, const Message *ours);
