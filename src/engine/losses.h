/* Knows which side's frames are missing from a connection, and since when, so that nothing is held
 * against a peer that a missing frame could explain. A frame is lost when its bytes cannot be read,
 * or when a pack says `lose`. The pack may know what kind of frame it was. */
#pragma once

#include "base/map.h"
#include "wire/item.h"

/* A loss lies between frames, or is a frame itself. So that both can be put in order, `latest` is
 * twice the number of the frame in which the loss came to light, plus one if it came after it. */
typedef struct {
  uint64_t count;
  uint64_t latest;
} LossTally;

typedef struct {
  LossTally all, of_unknown_kind;
  Map by_kind;        /* to LossTally */
  uint64_t explained; /* those that a reply has shown to be requests */
} SideLosses;

/* Start with a zeroed one. */
typedef struct {
  SideLosses sides[SIDE_BACKEND + 1];
  uint64_t now; /* the item in hand, on the scale of LossTally.latest */
} Losses;

/* Call for each item, before the rules see it. */
void losses_see(Losses *losses, const Item *item);

/* `kind` is empty when it is not known. A loss with no side counts for both. */
void losses_add(Losses *losses, Side side, Str kind, uint64_t count);

static inline bool losses_exist(const Losses *losses) {
  return losses->sides[SIDE_CLIENT].all.count || losses->sides[SIDE_BACKEND].all.count;
}

uint64_t losses_count(const Losses *losses, Side side);

/* Whether a frame of `side` was lost after that frame, or at all if it is 0. Unless `kind` is
 * empty, only those count that may have been of that kind. */
bool losses_since(const Losses *losses, Side side, Str kind, uint64_t frame);

/* Takes one of the side's lost frames to have been a request. False when none is left that could.
 */
bool losses_explain_reply(Losses *losses, Side asker);

void losses_free(Losses *losses);
