/* The ids in a recorded frame, and what each has become in the live conversation. */
#pragma once

#include "base/map.h"
#include "engine/describe.h"

typedef struct {
  Str key;  /* see marks_id_key */
  Str text; /* JSON as written */
} Id;

typedef struct {
  uint64_t path; /* a hash of the way to it */
  size_t offset; /* in the frame's text */
  Id id;
  Id live; /* what the matching live frame had there; empty when there is none */
} IdSlot;

typedef struct {
  IdSlot *slots; /* in the order of the text */
  size_t count;
  uint64_t likeness; /* equal for frames that differ only in ids, clocks and order of members */
} FrameIds;

FrameIds frame_ids_find(const JsonNode *frame, Description description, Arena *arena);

/* Start with a zeroed one. */
typedef struct {
  Map by_recorded; /* of Binding */
  Map taken;       /* the keys of the live ids */
  Map offered;     /* of Id, by path: those of the live frame in hand */
  Arena arena;
} Bindings;

void bindings_free(Bindings *bindings);

/* Takes a live frame in hand. Its ids are borrowed until the next such call. */
void bindings_offer(Bindings *bindings, FrameIds live);

/* Whether the frame in hand could be this recorded one, given the ids that are bound. */
bool bindings_allow(const Bindings *bindings, FrameIds recorded);

/* Notes that the frame in hand is this recorded one. */
void bindings_match(Bindings *bindings, FrameIds recorded);

/* Binds the ids of a matched frame. Call this and the next in the recording's order, so that an id
 * that is used again means the right thing each time. */
void bindings_learn(Bindings *bindings, FrameIds recorded);

/* Appends `body` with live ids. A reply repeats those of its `request`, which may be NULL. */
void bindings_rewrite(Bindings *bindings, Buf *out, Str body, FrameIds ids,
                      const FrameIds *request);
