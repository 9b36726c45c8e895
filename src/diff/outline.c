#include "diff/outline.h"

#include <inttypes.h>

#include "base/hash.h"
#include "diff/owners.h"
#include "engine/pairing.h"
#include "wire/http.h"

/* The topic that the next piece of a stream is folded into, if it is like the last. */
typedef struct {
  Topic *topic;
  uint64_t likeness;
} OpenStream;

typedef struct {
  Outline *outline;
  const LabelGlobs *ignored;
  Topic **connections;
  Pairing *pairing;
  Owners owners;
  Map streams; /* of OpenStream, by connection and key */
  Buf masked;
  Arena scratch;
} Outliner;

static Topic *add_topic(Outline *outline, Topic topic) {
  topic.index = outline->topics.count;
  Topic *kept = arena_copy(&outline->arena, &topic, sizeof topic);
  VEC_PUSH(&outline->topics, kept);
  return kept;
}

static Topic *connection_of(Outliner *outliner, const Item *item) {
  Outline *outline = outliner->outline;
  Topic **connection = &outliner->connections[item->connection];
  if (!*connection) {
    Str name = outline->transcript.check.connections.items[item->connection].name;
    *connection =
        add_topic(outline, (Topic){TOPIC_CONNECTION, .label = STR("connection"), .about = name,
                                   .owner = &outline->root, .content = hash_bytes(name)});
  }
  return *connection;
}

static Topic *add_message(Outliner *outliner, const Item *item, Str label, Str about) {
  Outline *outline = outliner->outline;
  Topic *connection = connection_of(outliner, item);
  return add_topic(
      outline,
      (Topic){TOPIC_OTHER, item, .label = arena_str(&outline->arena, label),
              .about = arena_str(&outline->arena, about), .pieces = 1, .owner = connection,
              .is_ignored = marks_label_matches(outliner->ignored, label),
              .heading = hash_pair(hash_pair(item->side, hash_bytes(label)), hash_bytes(about))});
}

/* Empty when it is an id, as a task's is. */
static Str lasting_about(Description description) {
  for (size_t i = 0; i < description.count; i++)
    if (description.marks[i].kind == MARK_ID &&
        json_is_text(description.marks[i].node, description.about))
      return (Str){0};
  return description.about;
}

/* Returns the request that the topic is or answers, or NULL. */
static Topic *pair(Outliner *outliner, Topic *topic, Description description) {
  Item numbered = *topic->item;
  numbered.frame = topic->index + 1;
  if (marks_include(description, MARK_REQUEST))
    topic->kind = TOPIC_REQUEST;
  Exchanges exchanges = pairing_add(outliner->pairing, &numbered, description);
  if (exchanges.count == 0)
    return topic->kind == TOPIC_REQUEST ? topic : NULL;
  Topic *request = outliner->outline->topics.items[exchanges.items->request - 1];
  Topic *reply = outliner->outline->topics.items[exchanges.items->reply - 1];
  if (reply->kind == TOPIC_OTHER) {
    reply->kind = TOPIC_REPLY;
    request->reply = reply;
  }
  return request;
}

/* Closes the streams that the message ends, and gives the one that it is a piece of, or NULL. */
static const Mark *find_stream(Outliner *outliner, const Item *item, Description description) {
  const Mark *stream = NULL;
  for (size_t i = 0; i < description.count; i++) {
    const Mark *mark = &description.marks[i];
    if (mark->kind == MARK_STREAM)
      stream = mark;
    if (mark->kind != MARK_PIECE || mark->node)
      continue;
    Str key = marks_connection_key(item, mark->text, &outliner->scratch);
    MapEntry *ended = map_find(&outliner->streams, key);
    if (ended)
      map_remove(&outliner->streams, ended);
  }
  bool is_exchange =
      marks_include(description, MARK_REQUEST) || marks_include(description, MARK_REPLY);
  return is_exchange ? NULL : stream;
}

/* A piece with words is folded into the one before if all else is equal. One without, such as a
 * report of progress, takes the place of the one before if only their numbers differ. */
static void add_value(Outliner *outliner, const Item *item, const JsonNode *value) {
  Outline *outline = outliner->outline;
  Description description = describe_frame(
      result_describer(&outline->transcript.check, item->connection), value, item->side);
  const ValueDigest *digest =
      digest_message(&outline->digester, value, description, &outliner->scratch);
  const Mark *piece = find_stream(outliner, item, description);
  OpenStream *stream = &(OpenStream){0};
  uint64_t likeness = 0;
  if (piece) {
    Str key = marks_connection_key(item, piece->text, &outliner->scratch);
    stream = MAP_PUT(&outliner->streams, key, OpenStream);
    likeness = hash_pair(hash_pair(item->side, piece->node ? digest->hash : digest->form),
                         owners_latest_issue(&outliner->owners, item, description));
  }
  if (stream->topic && stream->likeness == likeness) {
    stream->topic->pieces++;
  } else {
    Topic *topic = add_message(outliner, item, description.label, lasting_about(description));
    *stream = (OpenStream){topic, likeness};
    owners_add(&outliner->owners, topic, pair(outliner, topic, description), description);
  }
  stream->topic->value = value;
  stream->topic->content = digest->hash;
  if (piece && piece->node)
    marks_add_words(&stream->topic->text, piece->node, &outliner->scratch);
}

/* A batch is a list whose members the pack knows each on its own. */
static bool is_batch(const Outline *outline, const Item *item, const JsonNode *frame) {
  if (frame->type != NODE_ARRAY || frame->count == 0)
    return false;
  Describer *describer = result_describer(&outline->transcript.check, item->connection);
  JSON_EACH (member, frame)
    if (member->type != NODE_OBJECT || !describe_frame(describer, member, item->side).label.size)
      return false;
  return true;
}

static void add_frame(Outliner *outliner, const Item *item) {
  Outline *outline = outliner->outline;
  const JsonNode *frame = marks_masked_frame(&outline->transcript.check, item, &outliner->masked);
  frame = str_equal(json_text(frame), json_text(item->value))
              ? item->value
              : json_clone(frame, arena_alloc(&outline->arena, json_clone_size(frame)));
  boilerplate_learn(&outline->boilerplates[item->side], frame);
  if (!is_batch(outline, item, frame)) {
    add_value(outliner, item, frame);
    return;
  }
  JSON_EACH (member, frame)
    add_value(outliner, item, member);
}

static void add_ending(Outliner *outliner, const Item *item) {
  const JsonNode *code = json_member(item->value, "code");
  const JsonNode *signal = json_member(item->value, "signal");
  const JsonNode *number = json_is(signal, NODE_NUMBER) ? signal : code;
  if (json_is(number, NODE_NUMBER))
    connection_of(outliner, item)->ending = str_from(arena_printf(
        &outliner->outline->arena, "%s %.*s", number == signal ? "death by signal" : "exit status",
        STR_ARG(json_text(number))));
}

/* An exchange that succeeds says no more than its messages do. */
static void add_http_failure(Outliner *outliner, const Item *item) {
  int64_t status;
  if (!json_int64(json_member(item->value, "status"), &status) || status < HTTP_REDIRECTION)
    return;
  Item *reply = arena_copy(&outliner->outline->arena, item, sizeof *item);
  reply->side = SIDE_BACKEND;
  Topic *topic = add_message(outliner, reply, STR("HTTP status"), (Str){0});
  buf_printf(&topic->text, "%" PRId64, status);
}

static void add_item(Outliner *outliner, const Item *item) {
  arena_reset(&outliner->scratch);
  if (item->kind == ITEM_FRAME) {
    add_frame(outliner, item);
  } else if (item_is_traffic(item) && str_trim(item->text).size) {
    Topic *noise = add_message(outliner, item, STR("stray output"), (Str){0});
    buf_add(&noise->text, marks_masked_text(item->text, &outliner->masked));
  } else if (item->event == EVENT_RESPONSE || item->event == EVENT_FINISH) {
    add_http_failure(outliner, item);
  } else if (item->event == EVENT_EXIT && outliner->connections[item->connection]) {
    add_ending(outliner, item);
  }
}

/* An owner comes before what belongs to it, so going backward finds each topic complete. */
static void build_tree(Outline *outline) {
  VEC_EACH (each, &outline->topics) {
    Topic *topic = *each;
    topic->content = hash_pair(hash_pair(topic->heading, topic->content),
                               digest_text(&outline->digester, buf_str(&topic->text)));
  }
  for (size_t i = outline->topics.count; i-- > 0;) {
    Topic *topic = outline->topics.items[i];
    if (topic->kind == TOPIC_REPLY || topic->is_ignored)
      continue;
    topic->whole += hash_pair(topic->content, topic->reply ? topic->reply->content : 0);
    Topic *owner = topic->owner;
    owner->whole += hash_pair(topic->whole, 0);
    owner->descendants += topic->descendants + 1 + (topic->reply != NULL);
    topic->next_sibling = owner->first_child;
    owner->first_child = topic;
  }
}

bool outline_open(Outline *outline, Input *input, const LabelGlobs *ignored, Failure *failure) {
  Transcript *transcript = &outline->transcript;
  input->options.keeps_stream_masks = true;
  if (!transcript_open(transcript, input, failure))
    return false;
  Outliner outliner = {outline, ignored,
                       (Topic **)mem_zeroed(transcript->check.connections.count, sizeof(Topic *)),
                       pairing_new(transcript->check.facts.is_causal)};
  VEC_EACH (item, &transcript->items)
    add_item(&outliner, item);
  owners_settle(&outliner.owners);
  build_tree(outline);
  free((void *)outliner.connections);
  pairing_free(outliner.pairing);
  map_free(&outliner.streams);
  buf_free(&outliner.masked);
  arena_free(&outliner.scratch);
  return true;
}

void outline_close(Outline *outline) {
  VEC_EACH (topic, &outline->topics)
    buf_free(&(*topic)->text);
  VEC_FREE(&outline->topics);
  transcript_close(&outline->transcript);
  for (size_t side = 0; side < COUNT_OF(outline->boilerplates); side++)
    boilerplate_free(&outline->boilerplates[side]);
  digester_free(&outline->digester);
  arena_free(&outline->arena);
}

static Description describe(const Outline *outline, const Topic *topic) {
  return describe_frame(result_describer(&outline->transcript.check, topic->item->connection),
                        topic->value, topic->item->side);
}

ValueDigest *outline_digest(Outline *outline, const Topic *topic, Arena *arena) {
  return digest_message(&outline->digester, topic->value, describe(outline, topic), arena);
}

void outline_add_gist(Buf *out, const Outline *outline, const Topic *topic, size_t enough) {
  if (topic->text.size || !topic->value)
    buf_add(out, buf_str(&topic->text));
  else
    gist_add(out, topic->value, describe(outline, topic), &outline->boilerplates[topic->item->side],
             enough);
}
