/* A conversation as a tree of messages, with secrets masked.
 *
 * The root holds the connections. A reply hangs on its request. Any other message *belongs to* the
 * latest request that issued one of its ids, itself or through its reply, and else to its
 * connection. So a run's events belong to the request that started it, and that to the one that
 * made the session. */
#pragma once

#include "diff/digest.h"
#include "show/gist.h"
#include "view/marks.h"
#include "view/transcript.h"

typedef enum {
  TOPIC_CONNECTION,
  TOPIC_REQUEST,
  TOPIC_REPLY,
  TOPIC_OTHER, /* a notification, a stream, a reply to nothing, or bytes that are no frame */
} TopicKind;

/* A message, a member of a batch, or pieces of a stream that are folded into one. */
typedef struct Topic {
  TopicKind kind;
  const Item *item;      /* of its first piece; NULL for a connection */
  const JsonNode *value; /* of its last piece; NULL when it is no frame */
  Str label, about;      /* a connection's name is what it is about */
  Buf text;              /* a stream's joined words, or the bytes that are no frame */
  Str ending;            /* of a connection, in words; empty when the trace does not say */
  uint64_t pieces;
  size_t index; /* among the outline's topics */

  struct Topic *reply, *owner;
  struct Topic *first_child, *next_sibling;
  uint64_t descendants; /* how many messages belong to it, directly or not */
  bool is_ignored;

  /* Hashes: of its sender, label and `about`; of those and its values; and of those, its reply and
   * all that belongs to it. */
  uint64_t heading, content, whole;

  struct Topic *twin; /* in the other outline: see twins.h */
  bool is_moved;
} Topic;

typedef VEC(Topic *) Topics;

typedef struct {
  Transcript transcript;
  Topic root;
  Topics topics;                              /* in the order of the trace */
  Boilerplate boilerplates[SIDE_BACKEND + 1]; /* by sender */
  Digester digester;
  Arena arena;
} Outline;

/* Start with a zeroed outline, and close it whatever the outcome. */
bool outline_open(Outline *outline, Input *input, const LabelGlobs *ignored, Failure *failure);
void outline_close(Outline *outline);

/* One for each node of the topic's value. */
ValueDigest *outline_digest(Outline *outline, const Topic *topic, Arena *arena);

/* Appends the topic's gist, as `magitrace show` gives it, or else its text. */
void outline_add_gist(Buf *out, const Outline *outline, const Topic *topic, size_t enough);
