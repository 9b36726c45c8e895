#include "mock/names.h"

#include <inttypes.h>

#include "base/hash.h"

typedef enum { FIT_NONE, FIT_BORROWED, FIT_EXACT } Fit;

static bool is_backends(const Fixture *fixture, Str key) {
  const RecordedName *name = map_get(&fixture->names, key);
  return name && name->is_backends;
}

static Fit fit_of_id(const Names *names, const Fixture *fixture, Str recorded, Str live) {
  const Str *meaning = map_get(&fixture->meanings, live);
  if (meaning && is_backends(fixture, *meaning))
    return str_equal(*meaning, recorded) ? FIT_EXACT : FIT_NONE;
  if (map_find(&names->issued, live))
    return FIT_BORROWED;
  return !is_backends(fixture, recorded) || str_equal(recorded, live) ? FIT_EXACT : FIT_NONE;
}

static Fit fit_of(const Names *names, const MockEntry *entry, const Message *live) {
  Fit poorest = FIT_EXACT;
  MESSAGE_SLOTS (slot, &entry->trigger) {
    const IdSlot *other =
        slot->is_request_id || slot->is_incidental ? NULL : message_slot_like(live, slot);
    Fit fit = other ? fit_of_id(names, entry->fixture, slot->id.key, other->id.key) : FIT_EXACT;
    poorest = MIN_OF(poorest, fit);
  }
  return poorest;
}

static uint64_t hash_issued_ids(const Names *names, const Message *live) {
  uint64_t hash = 0;
  MESSAGE_SLOTS (slot, live)
    hash += map_find(&names->issued, slot->id.key) ? hash_bytes(slot->id.key) : 0;
  return hash;
}

/* A request that the recording left without a reply is a last resort. */
static MockEntry *choose_among(const Names *names, Shelf *shelf, const Message *live, Fit fit,
                               bool needs_reply) {
  MockEntry **entries = shelf->entries.items;
  for (size_t i = shelf->first_unplayed; i < shelf->entries.count; i++) {
    bool is_played = entries[i]->was_played && entries[i]->played_for == shelf->played_for;
    shelf->first_unplayed += is_played && i == shelf->first_unplayed;
    if (!is_played && entries[i]->has_reply >= needs_reply &&
        fit_of(names, entries[i], live) == fit)
      return entries[i];
  }
  for (size_t i = shelf->entries.count; i-- > 0;)
    if (entries[i]->has_reply >= needs_reply && fit_of(names, entries[i], live) == fit)
      return entries[i];
  return NULL;
}

MockEntry *names_choose(Names *names, const Message *live, bool *is_repeat) {
  *is_repeat = false;
  Shelf *shelf = library_shelf(names->library, live);
  if (!shelf)
    return NULL;
  uint64_t ids = hash_issued_ids(names, live);
  shelf->first_unplayed = shelf->played_for == ids ? shelf->first_unplayed : 0;
  shelf->played_for = ids;
  MockEntry *entry = NULL;
  for (int needs_reply = live->is_request; needs_reply >= 0 && !entry; needs_reply--)
    for (Fit fit = FIT_EXACT; fit > FIT_NONE && !entry; fit--)
      entry = choose_among(names, shelf, live, fit, needs_reply);
  if (entry) {
    *is_repeat = ids && entry->was_played && entry->played_for == ids;
    entry->was_played = true;
    entry->played_for = ids;
  }
  return entry;
}

static Id bind_name(Names *names, Casting *casting, Str recorded, Id live) {
  Fixture *fixture = casting->entry->fixture;
  Id kept = {arena_str(&names->arena, live.key), arena_str(&names->arena, live.text)};
  *MAP_PUT(&casting->ids, recorded, Id) = *MAP_PUT(&fixture->live_ids, recorded, Id) = kept;
  if (is_backends(fixture, recorded))
    *MAP_PUT(&fixture->meanings, kept.key, Str) = recorded;
  return kept;
}

void names_cast(Names *names, Casting *casting, const Message *live) {
  MESSAGE_SLOTS (slot, &casting->entry->trigger) {
    const IdSlot *other = message_slot_like(live, slot);
    if (other)
      bind_name(names, casting, slot->id.key, other->id);
    else
      *MAP_PUT(&casting->ids, slot->id.key, Id) = (Id){0};
  }
}

bool names_lack(const Casting *casting, const Message *message) {
  MESSAGE_SLOTS (slot, message) {
    const Id *id = map_get(&casting->ids, slot->id.key);
    if (id && id->key.size == 0)
      return true;
  }
  return false;
}

static Str with_suffix(Arena *arena, Str start, const char *suffix) {
  Buf text = {0};
  buf_add(&text, start);
  buf_add(&text, str_from(suffix));
  Str kept = arena_str(arena, buf_str(&text));
  buf_free(&text);
  return kept;
}

/* An Id.key ends with the id's value, so both get the same new ending. */
static Id renamed(Names *names, Id id, size_t times) {
  Arena *arena = &names->arena;
  if (*id.text.data != '"') {
    const char *number = arena_printf(arena, "%" PRId64, ++names->library->highest_id);
    return (Id){with_suffix(arena, (Str){id.key.data, id.key.size - id.text.size}, number),
                str_from(number)};
  }
  return (Id){with_suffix(arena, id.key, arena_printf(arena, "-%zu", times)),
              with_suffix(arena, (Str){id.text.data, id.text.size - 1},
                          arena_printf(arena, "-%zu\"", times))};
}

static Id issue(Names *names, Id recorded) {
  size_t *times = MAP_PUT(&names->issued, recorded.key, size_t);
  Id id = recorded;
  while (++*times > 1 && map_find(&names->issued, (id = renamed(names, recorded, *times)).key))
    continue;
  if (*times > 1)
    *MAP_PUT(&names->issued, id.key, size_t) = 1;
  return id;
}

typedef struct {
  Names *names;
  Casting *casting;
} Naming;

static Str live_text(void *context, const IdSlot *slot) {
  Names *names = ((Naming *)context)->names;
  Casting *casting = ((Naming *)context)->casting;
  const IdSlot *identity = library_identity(names->library, slot);
  if (identity && casting) {
    *MAP_PUT(&names->issued, identity->id.key, size_t) = 1;
    *MAP_PUT(&casting->entry->fixture->meanings, identity->id.key, Str) = slot->id.key;
  }
  if (identity || !casting)
    return (identity ? identity : slot)->id.text;

  const Fixture *fixture = casting->entry->fixture;
  const Id *id = slot->is_request_id ? NULL : map_get(&casting->ids, slot->id.key);
  if (!id && !slot->is_first_use && !slot->is_request_id)
    id = map_get(&fixture->live_ids, slot->id.key);
  if (id && id->key.size)
    return id->text;
  return is_backends(fixture, slot->id.key) || slot->is_request_id
             ? bind_name(names, casting, slot->id.key, issue(names, slot->id)).text
             : slot->id.text;
}

void names_add_text(Names *names, Casting *casting, const Message *message, Buf *out) {
  message_add_text(out, message, live_text, &(Naming){names, casting});
}

void names_free(Names *names) {
  map_free(&names->issued);
  arena_free(&names->arena);
}
