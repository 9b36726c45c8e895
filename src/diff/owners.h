/* Works out which request each message of an outline belongs to, from the ids that it carries. */
#pragma once

#include "diff/outline.h"

/* A zeroed one is empty. */
typedef struct {
  Map issues; /* the latest of each id, by connection and marks_id_key */
  VEC(struct IdUse) uses;
  Arena arena, scratch;
} Owners;

/* Takes each message in turn. `request` is the message itself or the one that it answers, or NULL.
 */
void owners_add(Owners *owners, Topic *topic, Topic *request, Description description);

/* The index of the latest request to carry one of the frame's ids for the first time, or 0. It
 * changes when a token is used again. */
size_t owners_latest_issue(Owners *owners, const Item *frame, Description description);

/* Gives each message its owner, where that is a request, and frees the rest. */
void owners_settle(Owners *owners);
