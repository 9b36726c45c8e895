#include "replay/message.h"

#include "base/hash.h"
#include "base/vec.h"
#include "view/marks.h"
#include "json/scan.h"

#define LARGEST_EXACT_DOUBLE 9007199254740992.0

typedef struct {
  const JsonNode *frame;
  const Mark **marks;   /* for each node */
  bool *is_request_key; /* for each node */
  Message *message;
  VEC(Leaf) leaves;
  Arena *arena;
  Arena scratch;
} Walk;

/* Equal for "é" and "\u00e9", and for 1 and 1.0, since JSON libraries differ in such things. */
static uint64_t hash_value(const JsonNode *node, Arena *scratch) {
  Str text = json_is_container(node) ? STR("") : json_text(node);
  if (node->type == NODE_STRING) {
    text = json_decoded(node, scratch);
  } else if (node->type == NODE_NUMBER && node->flags & NODE_FRACTION) {
    double value = json_double(node);
    if (value > -LARGEST_EXACT_DOUBLE && value < LARGEST_EXACT_DOUBLE)
      text = str_from(arena_printf(scratch, "%.17g", value));
  }
  return hash_pair(node->type, hash_bytes(text));
}

static void walk_value(Walk *walk, const JsonNode *node, uint64_t path) {
  Message *message = walk->message;
  const Mark *mark = walk->marks[node - walk->frame];
  if (mark && mark->kind == MARK_ID) {
    size_t offset = (size_t)(node->text - walk->frame->text);
    Str key = marks_id_key(mark, walk->arena);
    message->slots[message->slot_count++] = (IdSlot){
        .path = path,
        .offset = offset,
        .kind = {key.data, mark->text.size},
        .id = {key, {message->text.data + offset, node->size}},
        .is_request_id = walk->is_request_key[node - walk->frame],
    };
  } else if (!mark && node->span == 1) {
    Leaf leaf = {path, hash_value(node, &walk->scratch)};
    message->content += hash_pair(leaf.path, leaf.value);
    if (message->is_request)
      VEC_PUSH(&walk->leaves, leaf);
  }
  uint64_t index = 0;
  JSON_EACH (child, node) {
    uint64_t name =
        node->type == NODE_OBJECT ? hash_bytes(json_decoded_key(child, &walk->scratch)) : index++;
    walk_value(walk, child, hash_pair(path, name));
  }
}

static void take_marks(Walk *walk, Description description) {
  Message *message = walk->message;
  size_t id_count = 0;
  VEC(Mark) keys = {0};
  for (size_t i = 0; i < description.count; i++) {
    const Mark *mark = &description.marks[i];
    id_count += mark->kind == MARK_ID;
    if (mark->kind == MARK_REQUEST || mark->kind == MARK_REPLY)
      VEC_PUSH(&keys, (Mark){mark->kind, arena_str(walk->arena, mark->text)});
    if (mark->kind == MARK_REQUEST && mark->node)
      walk->is_request_key[mark->node - walk->frame] = true;
  }
  message->keys = arena_copy(walk->arena, keys.items, keys.count * sizeof(Mark));
  message->key_count = keys.count;
  message->slots = arena_alloc(walk->arena, id_count * sizeof(IdSlot));
  VEC_FREE(&keys);
}

Message message_read(Describer *describer, const JsonNode *frame, Side side, Arena *arena) {
  Description description = describe_frame(describer, frame, side);
  Message message = {
      .text = arena_str(arena, json_text(frame)),
      .label = arena_str(arena, description.label),
      .about = arena_str(arena, description.about),
      .is_request = marks_include(description, MARK_REQUEST),
      .is_reply = marks_include(description, MARK_REPLY),
  };
  message.is_piece = !message.is_request && marks_include(description, MARK_STREAM);

  Walk walk = {.frame = frame, .message = &message, .arena = arena};
  walk.marks = marks_by_node(description, frame, &walk.scratch);
  walk.is_request_key = arena_zeroed(&walk.scratch, frame->span * sizeof(bool));
  take_marks(&walk, description);
  walk_value(&walk, frame, 0);
  message.leaves = arena_copy(arena, walk.leaves.items, walk.leaves.count * sizeof(Leaf));
  message.leaf_count = walk.leaves.count;
  VEC_FREE(&walk.leaves);
  arena_free(&walk.scratch);
  return message;
}

Messages message_read_members(Describer *describer, const JsonNode *frame, Side side,
                              Arena *arena) {
  Message *whole = ARENA_NEW(arena, Message);
  *whole = message_read(describer, frame, side, arena);
  if (frame->type != NODE_ARRAY || whole->key_count == 0)
    return (Messages){whole, 1};

  Messages members = {arena_alloc(arena, frame->count * sizeof(Message))};
  size_t key_count = 0;
  JsonDoc doc = {0};
  JSON_EACH (element, frame) {
    json_scan(&doc, json_text(element));
    Message *member = &members.items[members.count++];
    *member = message_read(describer, doc.nodes, side, arena);
    member->is_in_batch = true;
    member->batch_label = whole->label;
    key_count += member->key_count;
  }
  json_doc_free(&doc);
  return key_count == whole->key_count ? members : (Messages){whole, 1};
}
