#include "replay/message.h"

#include "base/hash.h"
#include "base/vec.h"
#include "secrets/secrets.h"
#include "view/marks.h"
#include "json/scan.h"

#define LARGEST_EXACT_DOUBLE 9007199254740992.0

/* What the marks say of one node, besides that it is an id, a clock or a secret. */
typedef struct {
  bool is_request_key, is_key, is_pid, is_incidental;
} NodeRole;

typedef struct {
  const JsonNode *frame;
  const char *masked; /* its text, as an exported fixture would have it */
  const Mark **marks; /* for each node */
  NodeRole *roles;    /* for each node */
  Message *message;
  VEC(Leaf) leaves;
  Arena *arena;
  Arena scratch;
} MessageWalk;

int64_t id_number(Id id) {
  enum { MOST_DIGITS = 15 }; /* which a double holds exactly */
  for (size_t i = 0; i < id.text.size; i++)
    if (!char_is_digit(id.text.data[i]) || i == MOST_DIGITS)
      return 0;
  return (int64_t)json_digits(id.text);
}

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

static Str masked_copy(Arena *arena, Str text) {
  Str copy = arena_str(arena, text);
  secrets_mask_all((char *)copy.data, copy.size);
  return copy;
}

static void walk_value(MessageWalk *walk, const JsonNode *node, uint64_t path, bool is_incidental) {
  Message *message = walk->message;
  NodeRole role = walk->roles[node - walk->frame];
  is_incidental |= role.is_incidental;
  const Mark *mark = walk->marks[node - walk->frame];
  if (mark && mark->kind == MARK_ID) {
    size_t offset = (size_t)(node->text - walk->frame->text);
    Str key = marks_id_key(mark, walk->arena);
    message->slots[message->slot_count++] = (IdSlot){
        .path = path,
        .offset = offset,
        .kind = {key.data, mark->text.size},
        .id = {key, {message->text.data + offset, node->size}},
        .is_request_id = role.is_request_key,
        .is_key = role.is_key,
        .is_pid = role.is_pid,
        .is_incidental = is_incidental,
    };
  } else if (!mark && node->span == 1) {
    JsonNode masked = *node;
    masked.text = walk->masked + (node->text - walk->frame->text);
    Leaf leaf = {path, hash_value(&masked, &walk->scratch)};
    message->content += hash_pair(leaf.path, leaf.value);
    if (!is_incidental && node->type != NODE_OBJECT)
      message->essence += hash_pair(leaf.path, leaf.value);
    if (message->is_request)
      VEC_PUSH(&walk->leaves, leaf);
  }
  uint64_t index = 0;
  JSON_EACH (child, node) {
    uint64_t name =
        node->type == NODE_OBJECT ? hash_bytes(json_decoded_key(child, &walk->scratch)) : index++;
    walk_value(walk, child, hash_pair(path, name), is_incidental);
  }
}

/* A key or a process id is an id, even if the pack does not mark it as one. */
static void imply_id(MessageWalk *walk, const JsonNode *node, const char *kind) {
  if (json_is_container(node) || node->type < NODE_NUMBER || walk->marks[node - walk->frame])
    return;
  Mark *id = ARENA_NEW(&walk->scratch, Mark);
  *id = (Mark){MARK_ID, str_from(kind), node};
  walk->marks[node - walk->frame] = id;
}

static void take_node_mark(MessageWalk *walk, const Mark *mark, Side side) {
  NodeRole *role = &walk->roles[mark->node - walk->frame];
  role->is_request_key |= mark->kind == MARK_REQUEST;
  role->is_key |= mark_is_key(mark);
  role->is_pid |= mark->kind == MARK_PID;
  role->is_incidental |= mark->kind == MARK_INCIDENTAL;
  if (mark_is_key(mark))
    imply_id(walk, mark->node, side_name(mark->kind == MARK_REQUEST ? side : side_peer(side)));
  else if (mark->kind == MARK_PID)
    imply_id(walk, mark->node, "pid");
}

static void take_conduct(Conduct *conduct, const Mark *mark, Arena *arena) {
  conduct->is_movable |= mark->kind == MARK_MOVABLE;
  conduct->is_last |= mark->kind == MARK_LAST;
  Str *text = mark->kind == MARK_OPENS     ? &conduct->opens
              : mark->kind == MARK_ENDS    ? &conduct->ends
              : mark->kind == MARK_CANCEL  ? &conduct->cancel
              : mark->kind == MARK_ANSWER  ? &conduct->answer
              : mark->kind == MARK_REFUSAL ? &conduct->refusal
                                           : NULL;
  if (text)
    *text = arena_str(arena, mark->text);
  if (mark->kind == MARK_TOPIC) {
    TopicKey topic = {conduct->topics, arena_str(arena, mark->text)};
    conduct->topics = arena_copy(arena, &topic, sizeof topic);
  }
}

static void take_marks(MessageWalk *walk, Description description, Side side) {
  Message *message = walk->message;
  size_t node_marks = 0;
  VEC(Mark) keys = {0};
  for (const Mark *mark = description.marks; mark < description.marks + description.count; mark++) {
    if (mark_is_key(mark))
      VEC_PUSH(&keys, (Mark){mark->kind, arena_str(walk->arena, mark->text)});
    node_marks += mark->node != NULL;
    if (mark->node)
      take_node_mark(walk, mark, side);
    take_conduct(&message->conduct, mark, walk->arena);
  }
  if (keys.count > 1)
    message->conduct = (Conduct){0}; /* no one member speaks for a batch */
  message->keys = arena_copy(walk->arena, keys.items, keys.count * sizeof(Mark));
  message->key_count = keys.count;
  message->slots = arena_alloc(walk->arena, node_marks * sizeof(IdSlot));
  VEC_FREE(&keys);
}

Message message_read(Describer *describer, const JsonNode *frame, Side side, Arena *arena) {
  Description description = describe_frame(describer, frame, side);
  Message message = {
      .text = arena_str(arena, json_text(frame)),
      .label = arena_str(arena, description.label),
      .about = masked_copy(arena, description.about),
      .is_request = marks_include(description, MARK_REQUEST),
      .is_reply = marks_include(description, MARK_REPLY),
  };
  message.is_piece = !message.is_request && marks_include(description, MARK_STREAM);

  MessageWalk walk = {.frame = frame, .message = &message, .arena = arena};
  walk.masked = masked_copy(&walk.scratch, message.text).data;
  walk.marks = marks_by_node(description, frame, &walk.scratch);
  walk.roles = arena_zeroed(&walk.scratch, frame->span * sizeof(NodeRole));
  take_marks(&walk, description, side);
  walk_value(&walk, frame, 0, false);
  message.leaves = arena_copy(arena, walk.leaves.items, walk.leaves.count * sizeof(Leaf));
  message.leaf_count = walk.leaves.count;
  VEC_FREE(&walk.leaves);
  arena_free(&walk.scratch);
  return message;
}

MessageList message_read_members(Describer *describer, const JsonNode *frame, Side side,
                                 Arena *arena) {
  Message *whole = ARENA_NEW(arena, Message);
  *whole = message_read(describer, frame, side, arena);
  if (frame->type != NODE_ARRAY || whole->key_count == 0)
    return (MessageList){whole, 1};

  MessageList members = {arena_alloc(arena, frame->count * sizeof(Message))};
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
  return key_count == whole->key_count ? members : (MessageList){whole, 1};
}

bool message_parse(Message *message, Describer *describer, Str text, Side side, Arena *arena) {
  JsonDoc doc = {0};
  bool is_json = json_scan(&doc, text) <= SCAN_BAD_UTF8;
  if (is_json)
    *message = message_read(describer, doc.nodes, side, arena);
  json_doc_free(&doc);
  return is_json;
}

const IdSlot *message_slot_like(const Message *message, const IdSlot *other) {
  for (size_t i = 0; i < message->slot_count; i++)
    if (message->slots[i].path == other->path)
      return &message->slots[i];
  return NULL;
}

void message_add_text(Buf *out, const Message *message,
                      Str (*text_of)(void *context, const IdSlot *slot), void *context) {
  size_t done = 0;
  MESSAGE_SLOTS (slot, message) {
    buf_add(out, (Str){message->text.data + done, slot->offset - done});
    buf_add(out, text_of(context, slot));
    done = slot->offset + slot->id.text.size;
  }
  buf_add(out, str_after(message->text, done));
}
