#include "diff/twins.h"

#include "diff/sequence.h"

/* Some topics of one outline, in their order. */
typedef struct {
  Topic **items;
  size_t count;
} Stretch;

typedef uint64_t (*TopicKey)(const Topic *topic);
typedef void (*StretchMatcher)(Stretch old, Stretch new);

static uint64_t by_heading(const Topic *topic) {
  return topic->heading;
}

static uint64_t by_content(const Topic *topic) {
  return topic->content;
}

static uint64_t by_whole(const Topic *topic) {
  return topic->whole;
}

static Stretch stretch_of(const Topics *topics) {
  return (Stretch){topics->items, topics->count};
}

static void join(Topic *old, Topic *new) {
  old->twin = new;
  new->twin = old;
}

static Topics without_twins(Stretch stretch) {
  Topics topics = {0};
  for (size_t i = 0; i < stretch.count; i++)
    if (!stretch.items[i]->twin)
      VEC_PUSH(&topics, stretch.items[i]);
  return topics;
}

static Sequence keys_of(const Topics *topics, TopicKey key_of) {
  uint64_t *keys = mem_zeroed(topics->count + 1, sizeof *keys);
  for (size_t i = 0; i < topics->count; i++)
    keys[i] = key_of(topics->items[i]);
  return (Sequence){keys, topics->count};
}

/* Joins as many with equal keys as keep their order. */
static void match_in_order(Stretch old, Stretch new, TopicKey key_of) {
  Topics olds = without_twins(old);
  Topics news = without_twins(new);
  Sequence old_keys = keys_of(&olds, key_of);
  Sequence new_keys = keys_of(&news, key_of);
  size_t *matches = sequence_match(old_keys, new_keys);
  for (size_t i = 0; i < olds.count; i++)
    if (matches[i] < news.count)
      join(olds.items[i], news.items[matches[i]]);
  free(matches);
  free((void *)old_keys.keys);
  free((void *)new_keys.keys);
  VEC_FREE(&olds);
  VEC_FREE(&news);
}

static bool is_fixed(const Topic *topic) {
  return topic->twin && !topic->is_moved;
}

/* Calls `match` for what lies between each two twins that have kept their order. */
static void match_gaps(Stretch old, Stretch new, StretchMatcher match) {
  for (size_t i = 0, j = 0; i < old.count && j < new.count; i++, j++) {
    Stretch olds = {old.items + i};
    Stretch news = {new.items + j};
    for (; i < old.count && !is_fixed(old.items[i]); i++)
      olds.count++;
    for (; j < new.count && !is_fixed(new.items[j]); j++)
      news.count++;
    if (olds.count && news.count)
      match(olds, news);
  }
}

typedef struct {
  Topics olds, news;
} Class;

static Class *class_of(Map *classes, uint64_t key) {
  return MAP_PUT(classes, ((Str){(const char *)&key, sizeof key}), Class);
}

/* Calls `match` for each class of topics that have one key and no twin. */
static void match_classes(Stretch old, Stretch new, TopicKey key_of, StretchMatcher match) {
  Map classes = {0};
  for (size_t i = 0; i < old.count + new.count; i++) {
    Topic *topic = i < old.count ? old.items[i] : new.items[i - old.count];
    Class *class = topic->twin ? NULL : class_of(&classes, key_of(topic));
    if (class)
      VEC_PUSH(i < old.count ? &class->olds : &class->news, topic);
  }
  for (MapEntry *entry = classes.oldest; entry; entry = entry->newer) {
    Class *class = map_block(entry);
    match(stretch_of(&class->olds), stretch_of(&class->news));
    VEC_FREE(&class->olds);
    VEC_FREE(&class->news);
  }
  map_free(&classes);
}

static void match_by_position(Stretch old, Stretch new) {
  for (size_t i = 0; i < old.count && i < new.count; i++)
    join(old.items[i], new.items[i]);
}

/* Where like requests were added or dropped, what they led to tells which ones. */
static void match_like_requests(Stretch old, Stretch new) {
  if (old.count != new.count)
    match_in_order(old, new, by_whole);
  match_gaps(old, new, match_by_position);
}

static void match_moved(Stretch old, Stretch new) {
  match_by_position(old, new);
  for (size_t i = 0; i < old.count && i < new.count; i++)
    old.items[i]->is_moved = new.items[i]->is_moved = true;
}

static void match_changed(Stretch old, Stretch new) {
  match_in_order(old, new, by_heading);
}

/* A side's notifications are matched by themselves, since the two sides' may cross. */
static uint64_t by_lane(const Topic *topic) {
  return topic->kind == TOPIC_OTHER ? 1 + (uint64_t)topic->item->side : 0;
}

static void match_lane(Stretch old, Stretch new) {
  if (!old.count || !new.count)
    return;
  if (old.items[0]->kind == TOPIC_OTHER) {
    match_in_order(old, new, by_content);
    match_classes(old, new, by_content, match_moved);
    match_gaps(old, new, match_changed);
  } else {
    match_classes(old, new, by_content, match_like_requests);
    match_classes(old, new, by_heading, match_like_requests);
  }
}

static Topics children_of(const Topic *owner) {
  Topics children = {0};
  for (Topic *child = owner->first_child; child; child = child->next_sibling)
    VEC_PUSH(&children, child);
  return children;
}

static void match_children(const Topic *old, const Topic *new) {
  Topics olds = children_of(old);
  Topics news = children_of(new);
  match_classes(stretch_of(&olds), stretch_of(&news), by_lane, match_lane);
  VEC_FREE(&olds);
  VEC_FREE(&news);
}

void twins_find(Outline *old, Outline *new) {
  join(&old->root, &new->root);
  match_children(&old->root, &new->root);
  VEC_EACH (each, &old->topics) {
    Topic *topic = *each;
    if (topic->twin && topic->reply && topic->twin->reply)
      join(topic->reply, topic->twin->reply);
    if (topic->twin && topic->first_child)
      match_children(topic, topic->twin);
  }
}
