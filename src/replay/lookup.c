#include "replay/lookup.h"

#include "base/hash.h"

typedef struct QueueEntry {
  Step *step;
  struct QueueEntry *next;
} QueueEntry;

typedef struct {
  QueueEntry *first, *last;
} StepQueue;

typedef struct {
  size_t request_count;
} SubjectTally;

/* One path in the recorded requests of one subject. */
typedef struct {
  uint64_t value; /* in the first that has it */
  size_t agreeing_count;
} Field;

/* What the messages of a queue have in common, besides their subject. */
typedef enum { ANY = 0, SAME_REFERENCES = 1, SAME_CONTENT = 2, SAME_IN_BOTH = 3 } Sameness;

typedef struct {
  uint64_t subject, content, references;
} Hashes;

static uint64_t hash_subject(const Lookup *lookup, const Message *message) {
  uint64_t name = hash_pair(hash_bytes(message->label), hash_bytes(message->about));
  uint64_t issued = message->is_request ? ids_hash_issued(lookup->ids, message) : 0;
  return hash_pair(hash_pair(name, issued), 2U * message->is_request + message->is_in_batch);
}

static void count_fields(Lookup *lookup, const Message *request) {
  uint64_t subject = hash_subject(lookup, request);
  MAP_PUT(&lookup->subjects, HASH_KEY(subject), SubjectTally)->request_count++;
  for (const Leaf *leaf = request->leaves; leaf < request->leaves + request->leaf_count; leaf++) {
    Field *field = MAP_PUT(&lookup->fields, HASH_KEY(hash_pair(subject, leaf->path)), Field);
    if (field->agreeing_count == 0)
      field->value = leaf->value;
    field->agreeing_count += field->value == leaf->value;
  }
}

/* Only the fields in which the subject's recorded requests differ can tell them apart. Leaving out
 * the rest finds the right one even for a peer that has another name, or runs in another folder. */
static uint64_t hash_telling_fields(const Lookup *lookup, uint64_t subject,
                                    const Message *request) {
  const SubjectTally *recorded = map_get(&lookup->subjects, HASH_KEY(subject));
  uint64_t hash = 0;
  for (const Leaf *leaf = request->leaves; leaf < request->leaves + request->leaf_count; leaf++) {
    const Field *field = map_get(&lookup->fields, HASH_KEY(hash_pair(subject, leaf->path)));
    if (field && field->agreeing_count != recorded->request_count)
      hash += hash_pair(leaf->path, leaf->value);
  }
  return hash;
}

static Hashes hashes_of(const Lookup *lookup, const Message *message, uint64_t references) {
  uint64_t subject = hash_subject(lookup, message);
  uint64_t content =
      message->is_request ? hash_telling_fields(lookup, subject, message) : message->content;
  return (Hashes){subject, content, references};
}

static uint64_t queue_hash(Hashes hashes, Sameness sameness) {
  uint64_t shared = hash_pair(sameness & SAME_CONTENT ? hashes.content : 0,
                              sameness & SAME_REFERENCES ? hashes.references : 0);
  return hash_pair(hash_pair(hashes.subject, sameness), shared);
}

static void enqueue(Lookup *lookup, Step *step) {
  const Message *message = &step->message;
  Hashes hashes = hashes_of(lookup, message, ids_hash_recorded_references(message));
  /* A stream may be cut into other pieces, so their content says nothing. */
  Sameness closest = message->is_piece ? SAME_REFERENCES : SAME_IN_BOTH;
  for (Sameness sameness = ANY; sameness <= closest; sameness++) {
    StepQueue *queue = MAP_PUT(&lookup->queues, HASH_KEY(queue_hash(hashes, sameness)), StepQueue);
    QueueEntry *entry = ARENA_NEW(&lookup->arena, QueueEntry);
    entry->step = step;
    *(queue->last ? &queue->last->next : &queue->first) = entry;
    queue->last = entry;
  }
}

void lookup_init(Lookup *lookup, const Script *script) {
  *lookup = (Lookup){.ids = &script->ids};
  for (Step *step = script->first; step; step = step->next)
    if (step->kind == STEP_EXPECT && step->message.is_request)
      count_fields(lookup, &step->message);
  for (Step *step = script->first; step; step = step->next)
    if (step->kind == STEP_EXPECT && !step->requests)
      enqueue(lookup, step);
}

void lookup_free(Lookup *lookup) {
  map_free(&lookup->queues);
  map_free(&lookup->subjects);
  map_free(&lookup->fields);
  arena_free(&lookup->arena);
}

static StepQueue *queue_of(const Lookup *lookup, Hashes hashes, Sameness sameness) {
  return map_get(&lookup->queues, HASH_KEY(queue_hash(hashes, sameness)));
}

/* The first step of a queue that is still to be had. Those before it leave the queue. */
static Step *earliest(Lookup *lookup, Hashes hashes, Sameness sameness) {
  StepQueue *queue = queue_of(lookup, hashes, sameness);
  while (queue && queue->first && !step_is_awaited(queue->first->step))
    queue->first = queue->first->next;
  return queue && queue->first ? queue->first->step : NULL;
}

/* A request that the recording has gets the answer to that very one, or none. */
static Step *find_request(Lookup *lookup, const Message *live, Hashes hashes, const char **reason) {
  Sameness content = queue_of(lookup, hashes, SAME_CONTENT) ? SAME_CONTENT : ANY;
  Step *step = earliest(lookup, hashes, content | SAME_REFERENCES);
  if (!step)
    step = earliest(lookup, hashes, content);
  if (step && ids_compare(lookup->ids, &step->message, live) == IDS_CONTRADICT) {
    *reason = "the recording has this request only for other ids";
    return NULL;
  }
  return step;
}

/* Ids that do not agree belong to another stream, which must keep its pieces. */
static Step *find_piece(Lookup *lookup, const Message *live, Hashes hashes) {
  Step *first = earliest(lookup, hashes, ANY);
  return first && ids_compare(lookup->ids, &first->message, live) == IDS_AGREE
             ? first
             : earliest(lookup, hashes, SAME_REFERENCES);
}

/* Nothing answers a notification, and its content often varies. So it stands for the earliest,
 * unless a closer one was sent along with that, or its ids rule that one out. */
static Step *find_notification(Lookup *lookup, const Message *live, Hashes hashes) {
  Step *first = earliest(lookup, hashes, ANY);
  Step *twin = earliest(lookup, hashes, SAME_IN_BOTH);
  Step *related = earliest(lookup, hashes, SAME_REFERENCES);
  if (twin && twin->frames_sent_before == first->frames_sent_before)
    return twin;
  if (related && (related->frames_sent_before == first->frames_sent_before ||
                  ids_compare(lookup->ids, &first->message, live) == IDS_CONTRADICT))
    return related;
  return first;
}

Step *lookup_find(Lookup *lookup, const Message *live, const char **reason) {
  Hashes hashes = hashes_of(lookup, live, ids_hash_live_references(lookup->ids, live));
  if (queue_of(lookup, hashes, ANY))
    *reason = "it has come more often than in the recording";
  else if (live->is_reply)
    *reason = "it answers no open request";
  else
    *reason = live->is_request ? "the recording has no such request"
                               : "the recording has no such message";
  if (live->is_request)
    return find_request(lookup, live, hashes, reason);
  return live->is_piece ? find_piece(lookup, live, hashes)
                        : find_notification(lookup, live, hashes);
}
