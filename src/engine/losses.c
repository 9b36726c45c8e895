#include "engine/losses.h"

#include "base/mem.h"

/* A recorder that drops messages does not always say how many. */
enum { ANY_NUMBER = 1000000 };

static bool is_peer(Side side) {
  return side == SIDE_CLIENT || side == SIDE_BACKEND;
}

void losses_see(Losses *losses, const Item *item) {
  losses->now = item->kind == ITEM_FRAME ? 2 * item->frame : losses->now | 1;
  if (item->flaw.lost_frame)
    losses_add(losses, item->side, STR(""), strcmp(item->flaw.kind, "gap") == 0 ? ANY_NUMBER : 1);
}

static void add_to(LossTally *tally, uint64_t count, uint64_t now) {
  *tally = (LossTally){tally->count + count, now};
}

void losses_add(Losses *losses, Side side, Str kind, uint64_t count) {
  for (Side loser = SIDE_CLIENT; loser <= SIDE_BACKEND; loser++) {
    if (side != loser && side != SIDE_NONE)
      continue;
    SideLosses *own = &losses->sides[loser];
    add_to(&own->all, count, losses->now);
    add_to(kind.size ? MAP_PUT(&own->by_kind, kind, LossTally) : &own->of_unknown_kind, count,
           losses->now);
  }
}

/* Of the losses that may have been of that kind. */
static LossTally tally_of(const Losses *losses, Side side, Str kind) {
  if (!is_peer(side))
    return (LossTally){0};
  const SideLosses *own = &losses->sides[side];
  if (kind.size == 0 || own->all.count == 0)
    return own->all;
  LossTally tally = own->of_unknown_kind;
  const LossTally *known = map_get(&own->by_kind, kind);
  if (known)
    add_to(&tally, known->count, MAX_OF(tally.latest, known->latest));
  return tally;
}

uint64_t losses_count(const Losses *losses, Side side) {
  return tally_of(losses, side, STR("")).count;
}

bool losses_since(const Losses *losses, Side side, Str kind, uint64_t frame) {
  return tally_of(losses, side, kind).latest > 2 * frame;
}

bool losses_explain_reply(Losses *losses, Side asker) {
  bool is_explained =
      tally_of(losses, asker, STR("request")).count > losses->sides[asker].explained;
  losses->sides[asker].explained += is_explained;
  return is_explained;
}

void losses_free(Losses *losses) {
  for (Side side = SIDE_CLIENT; side <= SIDE_BACKEND; side++)
    map_free(&losses->sides[side].by_kind);
}
