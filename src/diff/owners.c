#include "diff/owners.h"

/* The first appearance of an id. */
typedef struct {
  const Topic *first;
  Topic *request; /* NULL when no exchange issued it */
} Issue;

typedef struct IdUse {
  Topic *topic;
  const Issue *issue;
} IdUse;

static Issue **issue_of(Owners *owners, const Item *frame, const Mark *id) {
  Str key = marks_connection_key(frame, marks_id_key(id, &owners->scratch), &owners->scratch);
  return MAP_PUT(&owners->issues, key, Issue *);
}

/* A request's own id is new whatever came before. So is a token that a like request had. */
static bool is_issued_again(const Issue *issue, const Topic *topic, const Mark *id,
                            Description description) {
  for (size_t i = 0; i < description.count; i++)
    if (description.marks[i].kind == MARK_REQUEST && description.marks[i].node == id->node)
      return true;
  return topic->kind == TOPIC_REQUEST && issue->first->kind == TOPIC_REQUEST &&
         issue->first->item->side == topic->item->side &&
         str_equal(issue->first->label, topic->label);
}

void owners_add(Owners *owners, Topic *topic, Topic *request, Description description) {
  arena_reset(&owners->scratch);
  for (size_t i = 0; i < description.count; i++) {
    if (description.marks[i].kind != MARK_ID)
      continue;
    Issue **issue = issue_of(owners, topic->item, &description.marks[i]);
    if (!*issue || is_issued_again(*issue, topic, &description.marks[i], description))
      *issue = arena_copy(&owners->arena, &(Issue){topic, request}, sizeof(Issue));
    /* The events of a run may overtake the reply that names it. */
    if (request && !(*issue)->request && request->index < (*issue)->first->index)
      (*issue)->request = request;
    if (topic->kind != TOPIC_REPLY)
      VEC_PUSH(&owners->uses, (IdUse){topic, *issue});
  }
}

size_t owners_latest_issue(Owners *owners, const Item *frame, Description description) {
  arena_reset(&owners->scratch);
  size_t latest = 0;
  for (size_t i = 0; i < description.count; i++) {
    const Mark *mark = &description.marks[i];
    const Issue *issue = mark->kind == MARK_ID ? *issue_of(owners, frame, mark) : NULL;
    if (issue && issue->first->kind == TOPIC_REQUEST)
      latest = MAX_OF(latest, issue->first->index);
  }
  return latest;
}

void owners_settle(Owners *owners) {
  VEC_EACH (use, &owners->uses) {
    Topic *request = use->issue->request;
    if (request && request->index < use->topic->index &&
        request->index > use->topic->owner->index && !request->is_ignored)
      use->topic->owner = request;
  }
  map_free(&owners->issues);
  VEC_FREE(&owners->uses);
  arena_free(&owners->arena);
  arena_free(&owners->scratch);
}
