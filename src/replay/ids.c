#include "replay/ids.h"

#include "base/hash.h"

typedef struct {
  bool is_ours;
  Str live_key;  /* from the latest match; empty before the first */
  Str live_text; /* to send in its place; see ids_adopt */
} RecordedId;

typedef struct {
  bool is_issued_by_peer;
  bool is_in_peer_request;
} IdKind;

void ids_free(Ids *ids) {
  map_free(&ids->recorded);
  map_free(&ids->kinds);
  map_free(&ids->by_live);
  arena_free(&ids->arena);
}

static void pair_ids(Ids *ids, RecordedId *recorded, Str recorded_key, Str live_key) {
  recorded->live_key = live_key;
  *MAP_PUT(&ids->by_live, live_key, Str) = recorded_key;
}

void ids_add_recorded(Ids *ids, Message *message, bool is_ours) {
  /* A message may use a new id twice, and then both are first uses. */
  for (IdSlot *slot = message->slots; slot < message->slots + message->slot_count; slot++)
    slot->is_first_use = !map_find(&ids->recorded, slot->id.key);
  for (IdSlot *slot = message->slots; slot < message->slots + message->slot_count; slot++) {
    IdKind *kind = MAP_PUT(&ids->kinds, slot->kind, IdKind);
    kind->is_issued_by_peer |= !is_ours && slot->is_first_use;
    kind->is_in_peer_request |= !is_ours && message->is_request;
    if (!slot->is_first_use)
      continue;
    RecordedId *recorded = MAP_PUT(&ids->recorded, slot->id.key, RecordedId);
    recorded->is_ours = is_ours;
    if (is_ours)
      pair_ids(ids, recorded, slot->id.key, slot->id.key);
  }
}

static uint64_t hash_slot(const IdSlot *slot, Str key) {
  return slot->is_request_id ? 0 : hash_pair(slot->path, hash_bytes(key));
}

uint64_t ids_hash_issued(const Ids *ids, const Message *request) {
  uint64_t hash = 0;
  for (size_t i = 0; i < request->slot_count; i++) {
    const IdKind *kind = map_get(&ids->kinds, request->slots[i].kind);
    if (kind && kind->is_in_peer_request && !kind->is_issued_by_peer)
      hash += hash_slot(&request->slots[i], request->slots[i].id.key);
  }
  return hash;
}

uint64_t ids_hash_recorded_references(const Message *recorded) {
  uint64_t hash = 0;
  for (size_t i = 0; i < recorded->slot_count; i++)
    if (!recorded->slots[i].is_first_use)
      hash += hash_slot(&recorded->slots[i], recorded->slots[i].id.key);
  return hash;
}

uint64_t ids_hash_live_references(const Ids *ids, const Message *live) {
  uint64_t hash = 0;
  for (size_t i = 0; i < live->slot_count; i++) {
    const Str *recorded_key = map_get(&ids->by_live, live->slots[i].id.key);
    if (recorded_key)
      hash += hash_slot(&live->slots[i], *recorded_key);
  }
  return hash;
}

static Str path_key(const IdSlot *slot) {
  return (Str){(const char *)&slot->path, sizeof slot->path};
}

/* Of Id. The caller frees it. */
static Map ids_by_path(const Message *message) {
  Map map = {0};
  for (size_t i = 0; i < message->slot_count; i++)
    *MAP_PUT(&map, path_key(&message->slots[i]), Id) = message->slots[i].id;
  return map;
}

IdAgreement ids_compare(const Ids *ids, const Message *recorded, const Message *live) {
  IdAgreement agreement = IDS_AGREE;
  Map live_ids = ids_by_path(live);
  for (size_t i = 0; i < recorded->slot_count && agreement != IDS_CONTRADICT; i++) {
    const IdSlot *slot = &recorded->slots[i];
    const Id *live_id = map_get(&live_ids, path_key(slot));
    const RecordedId *known = map_get(&ids->recorded, slot->id.key);
    if (!live_id || slot->is_request_id || str_equal(known->live_key, live_id->key))
      continue;
    bool is_live_known = map_find(&ids->by_live, live_id->key);
    if (known->is_ours || (known->live_key.size && is_live_known && !slot->is_first_use))
      agreement = IDS_CONTRADICT;
    else if (known->live_key.size || is_live_known)
      agreement = IDS_DIFFER;
  }
  map_free(&live_ids);
  return agreement;
}

void ids_match(Ids *ids, Message *recorded, const Message *live) {
  Map live_ids = ids_by_path(live);
  for (IdSlot *slot = recorded->slots; slot < recorded->slots + recorded->slot_count; slot++) {
    const Id *live_id = map_get(&live_ids, path_key(slot));
    if (!live_id)
      continue;
    slot->live = (Id){arena_str(&ids->arena, live_id->key), arena_str(&ids->arena, live_id->text)};
    RecordedId *known = map_get(&ids->recorded, slot->id.key);
    if (!known->is_ours)
      pair_ids(ids, known, slot->id.key, slot->live.key);
  }
  map_free(&live_ids);
}

void ids_adopt(Ids *ids, const Message *matched) {
  for (const IdSlot *slot = matched->slots; slot < matched->slots + matched->slot_count; slot++) {
    RecordedId *known = map_get(&ids->recorded, slot->id.key);
    if (slot->live.key.size && (!known->is_ours || slot->is_request_id))
      known->live_text = slot->live.text;
  }
}

typedef struct {
  const Ids *ids;
  bool is_reply;
} Rewriting;

static Str rewritten_id(void *context, const IdSlot *slot) {
  const Rewriting *rewriting = context;
  const RecordedId *known = map_get(&rewriting->ids->recorded, slot->id.key);
  bool is_rewritten = known->live_text.size && (!known->is_ours || rewriting->is_reply);
  return is_rewritten ? known->live_text : slot->id.text;
}

void ids_rewrite(const Ids *ids, Buf *out, const Message *ours) {
  message_add_text(out, ours, rewritten_id, &(Rewriting){ids, ours->is_reply});
}
