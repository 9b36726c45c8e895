#include "cli/topics.h"

#include "base/utf8.h"

enum { LONGEST_NAME = 64, LONGEST_LABEL = 200 };

static const FrameTopic no_topic = {"", "", ""};

bool is_plain_name(Str text) {
  for (size_t i = 0; i < text.size; i++) {
    char c = text.data[i];
    bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    if (!is_letter && c != '_' && c != '-' && c != '$')
      return false;
  }
  return text.size <= LONGEST_NAME;
}

static Str lasting_about(Description description) {
  for (size_t i = 0; i < description.count; i++)
    if (description.marks[i].kind == MARK_ID &&
        json_is_text(description.marks[i].node, description.about))
      return (Str){0};
  return is_plain_name(description.about) ? description.about : (Str){0};
}

/* Appends the text up to any NUL, as valid UTF-8 and so as a baseline will hold it, and a NUL. */
static void add_part(Buf *key, Str text) {
  text = utf8_prefix(text, LONGEST_LABEL);
  buf_printf(key, "%.*s", (int)utf8_valid_size(text), text.size ? text.data : "");
  buf_add_char(key, '\0');
}

static void set_topic(Topics *topics, uint64_t frame, Str label, Str request, Str about) {
  topics->key.size = 0;
  add_part(&topics->key, label);
  add_part(&topics->key, request);
  add_part(&topics->key, about);
  MapEntry *entry = map_obtain(&topics->distinct, buf_str(&topics->key), sizeof(FrameTopic));
  FrameTopic *topic = map_block(entry);
  topic->label = entry->key;
  topic->request = topic->label + strlen(topic->label) + 1;
  topic->about = topic->request + strlen(topic->request) + 1;
  while (topics->by_frame.count <= frame)
    VEC_PUSH(&topics->by_frame, &no_topic);
  topics->by_frame.items[frame] = topic;
}

void topics_add(Topics *topics, const Item *frame, Description description, Exchanges answered) {
  set_topic(topics, frame->frame, description.label, STR(""), lasting_about(description));
  if (answered.count == 0)
    return;
  /* Some recorders log the reply first, so either of the two may be the frame in hand. */
  const FrameTopic *request = topics_at(topics, answered.items->request);
  const FrameTopic *reply = topics_at(topics, answered.items->reply);
  set_topic(topics, answered.items->reply, str_from(reply->label), str_from(request->label),
            str_from(*request->about ? request->about : reply->about));
}

const FrameTopic *topics_at(const Topics *topics, uint64_t frame) {
  return frame < topics->by_frame.count ? topics->by_frame.items[frame] : &no_topic;
}

void topics_free(Topics *topics) {
  VEC_FREE(&topics->by_frame);
  map_free(&topics->distinct);
  buf_free(&topics->key);
}
