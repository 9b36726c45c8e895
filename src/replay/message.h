/* A message as replay sees it, whether recorded or live: what the pack calls it, the ids in it,
 * and hashes of everything else. A credential counts as equal to its mask. */
#pragma once

#include "engine/describe.h"

typedef struct {
  Str key;  /* its kind and value; see marks_id_key */
  Str text; /* JSON as written */
} Id;

/* The id as a number that many more can be added to, or 0 if it is no such number. */
int64_t id_number(Id id);

/* A place in a message that holds an id. */
typedef struct {
  uint64_t path; /* a hash of the member names and indexes that lead to it */
  size_t offset; /* in the message's text */
  Str kind;
  Id id;
  bool is_request_id; /* a request's own. It refers to nothing earlier, even if it is used again */
  bool is_key;        /* it pairs a request with its reply, in either of the two */
  bool is_pid;
  bool is_incidental;

  /* In a recorded message only. */
  bool is_first_use;
  Id live; /* what the matching live message had there; empty when there is none */
} IdSlot;

/* A scalar or an empty container that is no id, clock or secret. Both members are hashes. */
typedef struct {
  uint64_t path, value;
} Leaf;

typedef struct TopicKey {
  struct TopicKey *next;
  Str key;
} TopicKey;

/* The marks for taking part in a conversation (see MarkKind). One that is not there is empty. */
typedef struct {
  Str opens, ends;
  Str cancel, answer, refusal;
  TopicKey *topics; /* the last mark first */
  bool is_movable, is_last;
} Conduct;

typedef struct {
  Str text;
  Str label, about;
  Str batch_label; /* of the frame, when this is one member of it */
  bool is_request, is_reply, is_in_batch;
  bool is_piece; /* of a stream */
  Mark *keys;    /* its request and reply marks, without their nodes */
  size_t key_count;
  IdSlot *slots; /* in the order of the text */
  size_t slot_count;
  Leaf *leaves; /* of a request only */
  size_t leaf_count;
  uint64_t content; /* a hash of the leaves, whatever their order and however they are spelled */
  uint64_t essence; /* the same, less what is incidental and less empty objects */
  Conduct conduct;
} Message;

/* Declares `slot` as each of the message's slots in turn. */
#define MESSAGE_SLOTS(slot, message)                                                               \
  for (const IdSlot *(slot) = (message)->slots; (slot) < (message)->slots + (message)->slot_count; \
       (slot)++)

typedef struct {
  Message *items;
  size_t count;
} MessageList;

/* The whole frame as one message. What it refers to is copied into `arena`. */
Message message_read(Describer *describer, const JsonNode *frame, Side side, Arena *arena);

/* The same, but a batch gives a message for each member, since a peer may put those in any order.
 * A batch is an array whose members the pack marks as requests or replies each on its own. */
MessageList message_read_members(Describer *describer, const JsonNode *frame, Side side,
                                 Arena *arena);

/* The same as message_read for a text from a pack, such as a refusal. False if it is no JSON. */
bool message_parse(Message *message, Describer *describer, Str text, Side side, Arena *arena);

/* The slot of `message` at the same path as `other`, or NULL. */
const IdSlot *message_slot_like(const Message *message, const IdSlot *other);

/* Appends the message's text, with what `text_of` gives in each of its slots. */
void message_add_text(Buf *out, const Message *message,
                      Str (*text_of)(void *context, const IdSlot *slot), void *context);
