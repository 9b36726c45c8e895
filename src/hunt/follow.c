#include "hunt/follow.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/hash.h"

/* A twin is sought among this many recorded messages, so that a search takes bounded time. */
enum { LOOKALIKES_TRIED = 200 };

#define NEVER_DUE SIZE_MAX

void follower_start(Follower *follower, const Plan *plan) {
  *follower = (Follower){plan, mem_zeroed(plan->step_count, sizeof(Fate))};
}

void follower_free(Follower *follower) {
  free(follower->fates);
  Map *maps[] = {&follower->requests, &follower->opened, &follower->ended,
                 &follower->live_ids, &follower->seen,   &follower->first_unseen};
  for (size_t i = 0; i < COUNT_OF(maps); i++)
    map_free(maps[i]);
  arena_free(&follower->arena);
}

/* The first open work for which `test` holds, or NULL. */
static Work *find_work(const Follower *follower, bool (*test)(const Work *, size_t), size_t order) {
  const Map *maps[] = {&follower->requests, &follower->opened};
  for (size_t i = 0; i < COUNT_OF(maps); i++)
    for (MapEntry *entry = maps[i]->oldest; entry; entry = entry->newer)
      if (test(map_block(entry), order))
        return map_block(entry);
  return NULL;
}

static bool is_due(const Work *work, size_t order) {
  return work->due < order;
}

static bool is_surely_due(const Work *work, size_t order) {
  return work->due < order && !work->is_doubtful;
}

static bool spans(const Work *work, size_t order) {
  return work->start <= order && order <= work->due && work->due != NEVER_DUE;
}

Work *follower_awaited(const Follower *follower, size_t order) {
  Work *sure = find_work(follower, is_surely_due, order);
  return sure ? sure : find_work(follower, is_due, order);
}

void follower_excuse(Work *work) {
  work->due = NEVER_DUE;
}

/* ---- Twins and ids ---- */

static bool is_backends(const Follower *follower, const IdSlot *slot) {
  const FirstUse *issuer = map_get(&follower->plan->issuers, slot->id.key);
  return issuer && issuer->step->kind == STEP_EXPECT;
}

/* Whether the two name different things in one place. */
static bool ids_conflict(const Follower *follower, const Message *recorded, const Message *live) {
  MESSAGE_SLOTS (slot, recorded) {
    const IdSlot *other = slot->is_request_id ? NULL : message_slot_like(live, slot);
    if (!other)
      continue;
    const Id *bound = map_get(&follower->live_ids, slot->id.key);
    bound = bound || is_backends(follower, slot) ? bound : &slot->id;
    const Str *meaning = map_get(&follower->seen, other->id.key);
    if (bound ? !str_equal(bound->key, other->id.key) : meaning && meaning->size)
      return true;
  }
  return false;
}

/* Recorded messages before this order belong to work that is over. */
static size_t oldest_of_interest(const Follower *follower) {
  size_t order = follower->last_sent;
  const Map *maps[] = {&follower->requests, &follower->opened};
  for (size_t i = 0; i < COUNT_OF(maps); i++) {
    MapEntry *entry = maps[i]->oldest;
    while (entry && ((const Work *)map_block(entry))->due == NEVER_DUE)
      entry = entry->newer;
    order = entry ? MIN_OF(order, ((const Work *)map_block(entry))->start) : order;
  }
  return order;
}

static const Step *find_twin(Follower *follower, const Message *live) {
  uint64_t subject = plan_subject(live);
  const Lookalikes *like = map_get(&follower->plan->lookalikes, HASH_KEY(subject));
  if (!like)
    return NULL;
  const Step **steps = like->steps.items;
  size_t *first = MAP_PUT(&follower->first_unseen, HASH_KEY(subject), size_t);
  size_t floor = live->is_request ? 0 : oldest_of_interest(follower);
  while (*first < like->steps.count &&
         (follower->fates[steps[*first]->order] || steps[*first]->order < floor))
    ++*first;
  for (size_t i = *first; i < MIN_OF(like->steps.count, *first + LOOKALIKES_TRIED); i++)
    if (!follower->fates[steps[i]->order] && !ids_conflict(follower, &steps[i]->message, live))
      return steps[i];
  /* A request that comes once more than was recorded can have the same answer again. */
  const Step *last = steps[like->steps.count - 1];
  return live->is_request && last->message.content == live->content &&
                 !ids_conflict(follower, &last->message, live)
             ? last
             : NULL;
}

static Id keep_id(Follower *follower, Id id) {
  return (Id){arena_str(&follower->arena, id.key), arena_str(&follower->arena, id.text)};
}

static void bind_ids(Follower *follower, const Message *recorded, const Message *live) {
  MESSAGE_SLOTS (slot, recorded) {
    const IdSlot *other = is_backends(follower, slot) ? message_slot_like(live, slot) : NULL;
    Id *bound = other ? MAP_PUT(&follower->live_ids, slot->id.key, Id) : NULL;
    /* A reply to a query that was moved may name a later run, say, than it did. That is no news of
     * the recorded one. */
    bool is_news = slot->is_first_use || slot->is_request_id || recorded->conduct.ends.size;
    if (!bound || (bound->key.size && !is_news) || str_equal(bound->key, other->id.key))
      continue;
    *bound = keep_id(follower, other->id);
    *MAP_PUT(&follower->seen, other->id.key, Str) = slot->id.key;
  }
}

/* A request's id may be a counter too, and then it depends on what was sent before it. */
static void bind_request_ids(Follower *follower, const Message *recorded, const Message *live) {
  MESSAGE_SLOTS (slot, recorded) {
    const IdSlot *other = slot->is_request_id ? message_slot_like(live, slot) : NULL;
    if (other)
      *MAP_PUT(&follower->live_ids, slot->id.key, Id) = keep_id(follower, other->id);
  }
}

static Str note_seen(Follower *follower, const Message *live) {
  Str new_id = {0};
  MESSAGE_SLOTS (slot, live) {
    if (!map_find(&follower->seen, slot->id.key))
      new_id = map_key(map_obtain(&follower->seen, slot->id.key, sizeof(Str)));
  }
  return new_id;
}

/* ---- Work ---- */

static bool close_work(Map *open, Str key, Work *closed) {
  MapEntry *entry = key.size ? map_find(open, key) : NULL;
  if (!entry)
    return false;
  *closed = *(Work *)map_block(entry);
  map_remove(open, entry);
  return true;
}

/* Work that never ended in the recording is awaited only before the client's last word. */
static Work new_work(Follower *follower, const Message *live, const Step *step, const Step *end) {
  const Plan *plan = follower->plan;
  size_t closing = plan->sends.items[plan->closing].order;
  return (Work){.text = arena_str(&follower->arena, live->text),
                .start = step ? step->order : follower->last_sent,
                .due = end    ? end->order
                       : step ? MAX_OF(closing, 1U) - 1
                              : follower->last_sent,
                .end = end,
                .is_doubtful = !end};
}

/* `asked` is the number of the request that the frame answers, or 0. */
static void open_work(Follower *follower, const Message *live, const Step *twin, Side side,
                      uint64_t frame, uint64_t asked) {
  Str key = live->conduct.opens;
  const uint64_t *ended = key.size ? map_get(&follower->ended, key) : NULL;
  if (key.size == 0 || (ended && asked && *ended > asked) || map_find(&follower->opened, key))
    return;
  const Step *opener = twin && twin->message.conduct.opens.size ? twin : NULL;
  Work work = new_work(follower, live, opener,
                       opener ? follower->plan->standings[opener->order].end : NULL);
  work.frame = frame;
  work.side = side;
  *MAP_PUT(&follower->opened, key, Work) = work;
}

Arrival follower_receive(Follower *follower, const Message *live, uint64_t frame) {
  Work request = {0};
  Work ended = {0};
  for (size_t i = 0; i < live->key_count && !request.frame; i++)
    if (live->keys[i].kind == MARK_REPLY)
      close_work(&follower->requests, live->keys[i].text, &request);
  if (live->conduct.ends.size && !close_work(&follower->opened, live->conduct.ends, &ended))
    *MAP_PUT(&follower->ended, live->conduct.ends, uint64_t) = frame;

  const Step *twin = live->is_reply ? request.end
                     : ended.end    ? ended.end
                                    : find_twin(follower, live);
  if (twin && live->is_reply && follower->fates[twin->order])
    twin = NULL; /* the request was sent twice */
  Str new_id = note_seen(follower, live);
  if (twin) {
    follower->fates[twin->order] = FATE_DONE;
    bind_ids(follower, &twin->message, live);
  }
  open_work(follower, live, twin, SIDE_BACKEND, frame, request.frame);
  return (Arrival){twin, new_id, twin || request.frame || ended.frame};
}

/* A frame that names an open request may be a cancel, after which no reply need come. */
static void doubt_named_requests(Follower *follower, const Message *live) {
  MESSAGE_SLOTS (slot, live) {
    for (MapEntry *entry = slot->is_request_id ? NULL : follower->requests.newest; entry;
         entry = entry->older) {
      Work *request = map_block(entry);
      request->is_doubtful |= str_equal(request->id, slot->id.key);
    }
  }
}

void follower_note_sent(Follower *follower, const Message *live, const Step *step, uint64_t frame) {
  note_seen(follower, live);
  doubt_named_requests(follower, live);
  Work *called_off =
      live->conduct.ends.size ? map_get(&follower->requests, live->conduct.ends) : NULL;
  if (called_off)
    follower_excuse(called_off);
  else
    close_work(&follower->opened, live->conduct.ends, &(Work){0});
  open_work(follower, live, step, SIDE_CLIENT, frame, 0);
  for (size_t i = 0; i < live->key_count; i++) {
    if (live->keys[i].kind != MARK_REQUEST)
      continue;
    Work work = new_work(follower, live, step,
                         step && i < step->message.key_count ? step->replies[i] : NULL);
    work.frame = frame;
    work.side = SIDE_CLIENT;
    MESSAGE_SLOTS (slot, live)
      work.id = slot->is_request_id ? arena_str(&follower->arena, slot->id.key) : work.id;
    *MAP_PUT(&follower->requests, live->keys[i].text, Work) = work;
  }
  if (step && follower->fates[step->order] != FATE_DONE) {
    bind_request_ids(follower, &step->message, live);
    follower->fates[step->order] = FATE_DONE;
  }
}

/* ---- What may still come ---- */

Prospect follower_prospect(const Follower *follower, const Step *step) {
  const Standing *standing = &follower->plan->standings[step->order];
  if (follower->fates[step->order])
    return follower->fates[step->order] == FATE_DONE ? PROSPECT_HERE : PROSPECT_GONE;
  const Step *asker = step->kind == STEP_EXPECT && step->requests ? step->requests->step : step;
  bool is_unsent = asker->kind == STEP_SEND && follower->fates[asker->order] == FATE_OPEN;
  if (is_unsent || find_work(follower, spans, step->order))
    return PROSPECT_AT_WORK;
  bool is_unbegun = standing->opener && !follower->fates[standing->opener->order];
  return !step->requests && (!standing->is_in_work || is_unbegun) ? PROSPECT_UNKNOWN
                                                                  : PROSPECT_GONE;
}

static Prospect prospect_of_id(const Follower *follower, const IdSlot *slot) {
  const FirstUse *issuer =
      slot->is_request_id ? NULL : map_get(&follower->plan->issuers, slot->id.key);
  if (!issuer || map_find(&follower->live_ids, slot->id.key))
    return PROSPECT_HERE;
  if (issuer->step->kind == STEP_SEND)
    return issuer->is_request_id ? follower_prospect(follower, issuer->step) : PROSPECT_HERE;
  Prospect prospect = follower_prospect(follower, issuer->step);
  return prospect == PROSPECT_HERE ? PROSPECT_GONE : prospect; /* its twin came without the id */
}

Prospect follower_prospect_of_ids(const Follower *follower, const Message *message) {
  Prospect poorest = PROSPECT_HERE;
  MESSAGE_SLOTS (slot, message) {
    Prospect prospect = prospect_of_id(follower, slot);
    poorest = MAX_OF(poorest, prospect);
  }
  return poorest;
}

Str follower_fresh_id(Follower *follower, const IdSlot *slot) {
  int64_t number = follower->plan->highest_id + ++follower->fresh_ids;
  return str_from(*slot->id.text.data == '"'
                      ? arena_printf(&follower->arena, "\"extra-%" PRId64 "\"", number)
                      : arena_printf(&follower->arena, "%" PRId64, number));
}

typedef struct {
  Follower *follower;
  bool is_extra;
} Filling;

static Str live_text(void *context, const IdSlot *slot) {
  const Filling *filling = context;
  Follower *follower = filling->follower;
  if (slot->is_pid)
    return str_from(arena_printf(&follower->arena, "%ld", (long)getpid()));
  if (slot->is_request_id && filling->is_extra)
    return follower_fresh_id(follower, slot);
  const Id *bound = slot->is_request_id ? NULL : map_get(&follower->live_ids, slot->id.key);
  return bound ? bound->text : slot->id.text;
}

void follower_add_text(Follower *follower, Buf *out, const Message *message, bool is_extra) {
  message_add_text(out, message, live_text, &(Filling){follower, is_extra});
}
