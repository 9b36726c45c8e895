#include "replay/ids.h"

#include "base/hash.h"
#include "base/vec.h"
#include "view/marks.h"

typedef struct {
  Id live;
  bool is_ours; /* we sent it first, so the peer cannot give it another value */
} Binding;

typedef struct {
  const JsonNode *frame;
  const Mark **marks;
  FrameIds ids;
  Arena *arena;
} Search;

static void add_slot(Search *search, const Mark *mark, uint64_t path) {
  search->ids.slots[search->ids.count++] = (IdSlot){
      .path = path,
      .offset = (size_t)(mark->node->text - search->frame->text),
      .id = {marks_id_key(mark, search->arena), arena_str(search->arena, json_text(mark->node))},
  };
}

static void search_value(Search *search, const JsonNode *node, uint64_t path) {
  const Mark *mark = search->marks[node - search->frame];
  if (mark && mark->kind == MARK_ID)
    add_slot(search, mark, path);
  else if (!mark && node->span == 1)
    search->ids.likeness += hash_pair(path, hash_bytes(json_text(node)));
  uint64_t index = 0;
  JSON_EACH (child, node) {
    uint64_t name = node->type == NODE_OBJECT ? hash_bytes(json_raw_key(child)) : index++;
    search_value(search, child, hash_pair(path, name));
  }
}

FrameIds frame_ids_find(const JsonNode *frame, Description description, Arena *arena) {
  size_t most = 0;
  for (size_t i = 0; i < description.count; i++)
    most += description.marks[i].kind == MARK_ID;
  Arena scratch = {0};
  Search search = {frame, marks_by_node(description, frame, &scratch), .arena = arena};
  search.ids.slots = arena_alloc(arena, most * sizeof(IdSlot));
  search_value(&search, frame, 0);
  arena_free(&scratch);
  return search.ids;
}

void bindings_free(Bindings *bindings) {
  map_free(&bindings->by_recorded);
  map_free(&bindings->taken);
  map_free(&bindings->offered);
  arena_free(&bindings->arena);
}

static Str path_key(const IdSlot *slot) {
  return (Str){(const char *)&slot->path, sizeof slot->path};
}

void bindings_offer(Bindings *bindings, FrameIds live) {
  map_free(&bindings->offered);
  for (size_t i = 0; i < live.count; i++)
    *MAP_PUT(&bindings->offered, path_key(&live.slots[i]), Id) = live.slots[i].id;
}

bool bindings_allow(const Bindings *bindings, FrameIds recorded) {
  for (size_t i = 0; i < recorded.count; i++) {
    const Id *live = map_get(&bindings->offered, path_key(&recorded.slots[i]));
    if (!live)
      continue;
    const Binding *binding = map_get(&bindings->by_recorded, recorded.slots[i].id.key);
    if (binding ? !str_equal(binding->live.key, live->key)
                : map_find(&bindings->taken, live->key) != NULL)
      return false;
  }
  return true;
}

void bindings_match(Bindings *bindings, FrameIds recorded) {
  for (size_t i = 0; i < recorded.count; i++) {
    const Id *live = map_get(&bindings->offered, path_key(&recorded.slots[i]));
    if (live)
      recorded.slots[i].live =
          (Id){arena_str(&bindings->arena, live->key), arena_str(&bindings->arena, live->text)};
  }
}

static void bind_id(Bindings *bindings, Str recorded, Binding binding) {
  *MAP_PUT(&bindings->by_recorded, recorded, Binding) = binding;
  map_obtain(&bindings->taken, binding.live.key, 0);
}

void bindings_learn(Bindings *bindings, FrameIds recorded) {
  for (size_t i = 0; i < recorded.count; i++) {
    const IdSlot *slot = &recorded.slots[i];
    const Binding *binding = map_get(&bindings->by_recorded, slot->id.key);
    if (slot->live.key.size && !(binding && binding->is_ours))
      bind_id(bindings, slot->id.key, (Binding){slot->live, false});
  }
}

static Id live_id(Bindings *bindings, const Map *echoes, Id recorded) {
  const Id *echo = map_get(echoes, recorded.key);
  if (echo)
    return *echo;
  const Binding *binding = map_get(&bindings->by_recorded, recorded.key);
  if (binding)
    return binding->is_ours ? recorded : binding->live;
  bind_id(bindings, recorded.key, (Binding){recorded, true});
  return recorded;
}

void bindings_rewrite(Bindings *bindings, Buf *out, Str body, FrameIds ids,
                      const FrameIds *request) {
  Map echoes = {0};
  for (size_t i = 0; request && i < request->count; i++)
    if (request->slots[i].live.key.size)
      *MAP_PUT(&echoes, request->slots[i].id.key, Id) = request->slots[i].live;

  size_t done = 0;
  for (size_t i = 0; i < ids.count; i++) {
    const IdSlot *slot = &ids.slots[i];
    buf_add(out, (Str){body.data + done, slot->offset - done});
    buf_add(out, live_id(bindings, &echoes, slot->id).text);
    done = slot->offset + slot->id.text.size;
  }
  buf_add(out, str_after(body, done));
  map_free(&echoes);
}
