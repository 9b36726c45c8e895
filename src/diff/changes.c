#include "diff/changes.h"

#include "diff/sequence.h"
#include "json/compact.h"
#include "json/escape.h"

typedef struct {
  Changes *changes;
  Outline *outlines;
  const Topic *const *topics;
  const ValueDigest *digests[2];
  Buf path, pattern, json;
  Str element;
  Arena *arena;
  Arena scratch;
} Differ;

static void compare_values(Differ *differ, const JsonNode *old, const JsonNode *new);

static const ValueDigest *digest_of(const Differ *differ, int version, const JsonNode *value) {
  return &differ->digests[version][value - differ->topics[version]->value];
}

/* The text stands for the words of a piece, and for a message that is no frame. */
static Str json_of(Differ *differ, int version, const JsonNode *value) {
  const Topic *topic = differ->topics[version];
  differ->json.size = 0;
  if (!topic->value || (value && digest_of(differ, version, value)->role == ROLE_WORDS))
    json_add_string(&differ->json, buf_str(&topic->text));
  else if (value)
    json_add_compact(&differ->json, value);
  return arena_str(differ->arena, buf_str(&differ->json));
}

static void add_change(Differ *differ, const JsonNode *old, const JsonNode *new) {
  Change change = {arena_str(differ->arena, buf_str(&differ->path)),
                   arena_str(differ->arena, buf_str(&differ->pattern)),
                   arena_str(differ->arena, differ->element)};
  change.values[OLD] = json_of(differ, OLD, old);
  change.values[NEW] = json_of(differ, NEW, new);
  VEC_PUSH(differ->changes, change);
}

static void add_member_step(Buf *path, Str key) {
  bool is_plain = key.size > 0;
  for (size_t i = 0; i < key.size; i++)
    is_plain &= !strchr(" .[]\"\\*", key.data[i]);
  if (is_plain)
    buf_printf(path, "%s%.*s", path->size ? "." : "", STR_ARG(key));
  else
    buf_printf(path, "[\"%.*s\"]", STR_ARG(key));
}

/* Compares two members or elements, of which one may be NULL. `index` is an element's. */
static void compare_children(Differ *differ, const JsonNode *old, const JsonNode *new,
                             size_t index) {
  size_t path_size = differ->path.size;
  size_t pattern_size = differ->pattern.size;
  Str element = differ->element;
  const JsonNode *either = new ? new : old;
  if (!either)
    return;
  const JsonNode *name = digest_of(differ, new ? NEW : OLD, either)->name;
  if (either->key_gap) {
    add_member_step(&differ->path, json_raw_key(either));
    add_member_step(&differ->pattern, json_raw_key(either));
  } else if (name) {
    buf_printf(&differ->path, "[%.*s]", STR_ARG(json_text(name)));
    differ->element = json_text(name);
  } else {
    buf_printf(&differ->path, "[%zu]", index);
  }
  if (!either->key_gap)
    buf_add(&differ->pattern, STR("[*]"));
  compare_values(differ, old, new);
  differ->path.size = path_size;
  differ->pattern.size = pattern_size;
  differ->element = element;
}

/* The members of an object, or the elements that have a name, under keys that tell repeats apart.
 */
static void index_children(Differ *differ, int version, const JsonNode *parent, Map *children) {
  Map repeats = {0};
  Buf key = {0};
  JSON_EACH (child, parent) {
    const JsonNode *name = digest_of(differ, version, child)->name;
    if (parent->type == NODE_ARRAY && !name)
      continue;
    key.size = 0;
    buf_add(&key, parent->type == NODE_OBJECT ? json_decoded_key(child, &differ->scratch)
                  : name->type == NODE_STRING ? json_decoded(name, &differ->scratch)
                                              : json_text(name));
    size_t repeat = (*MAP_PUT(&repeats, buf_str(&key), size_t))++;
    buf_add(&key, (Str){(const char *)&repeat, sizeof repeat});
    *MAP_PUT(children, buf_str(&key), const JsonNode *) = child;
  }
  map_free(&repeats);
  buf_free(&key);
}

static void compare_by_name(Differ *differ, const JsonNode *old, const JsonNode *new) {
  Map olds = {0};
  Map news = {0};
  index_children(differ, OLD, old, &olds);
  index_children(differ, NEW, new, &news);
  for (MapEntry *entry = olds.oldest; entry; entry = entry->newer)
    if (!map_find(&news, map_key(entry)))
      compare_children(differ, *(const JsonNode **)map_block(entry), NULL, 0);
  for (MapEntry *entry = news.oldest; entry; entry = entry->newer) {
    const JsonNode **twin = (const JsonNode **)map_get(&olds, map_key(entry));
    compare_children(differ, twin ? *twin : NULL, *(const JsonNode **)map_block(entry), 0);
  }
  map_free(&olds);
  map_free(&news);
}

/* The elements that count and have no name. */
typedef struct {
  const JsonNode **values;
  size_t *indexes;
  Sequence hashes;
} Elements;

static Elements elements_of(Differ *differ, int version, const JsonNode *list) {
  uint64_t *hashes = arena_alloc(&differ->scratch, list->count * sizeof *hashes);
  Elements elements = {
      (const JsonNode **)arena_alloc(&differ->scratch, list->count * sizeof(JsonNode *)),
      arena_alloc(&differ->scratch, list->count * sizeof(size_t)),
      {hashes}};
  size_t index = 0;
  JSON_EACH (child, list) {
    const ValueDigest *digest = digest_of(differ, version, child);
    if (!digest->name && digest->role != ROLE_COUNT) {
      elements.values[elements.hashes.count] = child;
      elements.indexes[elements.hashes.count] = index;
      hashes[elements.hashes.count++] = digest->hash;
    }
    index++;
  }
  return elements;
}

/* Equal elements are matched first, and those between them by position. */
static void compare_in_order(Differ *differ, const JsonNode *old_list, const JsonNode *new_list) {
  Elements old = elements_of(differ, OLD, old_list);
  Elements new = elements_of(differ, NEW, new_list);
  size_t *matches = sequence_match(old.hashes, new.hashes);
  for (size_t i = 0, j = 0; i < old.hashes.count || j < new.hashes.count;) {
    size_t old_end = i;
    while (old_end < old.hashes.count && matches[old_end] == NO_MATCH)
      old_end++;
    size_t new_end = old_end < old.hashes.count ? matches[old_end] : new.hashes.count;
    for (; j < new_end; j++)
      compare_children(differ, i < old_end ? old.values[i++] : NULL, new.values[j], new.indexes[j]);
    for (; i < old_end; i++)
      compare_children(differ, old.values[i], NULL, old.indexes[i]);
    if (i < old.hashes.count)
      compare_children(differ, old.values[i++], new.values[j], new.indexes[j]);
    j++;
  }
  free(matches);
}

static bool has_equal_text(const Differ *differ) {
  return digest_text(&differ->outlines[OLD].digester, buf_str(&differ->topics[OLD]->text)) ==
         digest_text(&differ->outlines[NEW].digester, buf_str(&differ->topics[NEW]->text));
}

static void compare_values(Differ *differ, const JsonNode *old, const JsonNode *new) {
  if (!old || !new) {
    add_change(differ, old, new);
    return;
  }
  const ValueDigest *was = digest_of(differ, OLD, old);
  const ValueDigest *is = digest_of(differ, NEW, new);
  if (was->role == ROLE_WORDS && is->role == ROLE_WORDS) {
    if (!has_equal_text(differ))
      add_change(differ, old, new);
  } else if (was->hash == is->hash && !differ->topics[OLD]->text.size &&
             !differ->topics[NEW]->text.size) {
    return; /* no hash covers a stream's text, which may lie within */
  } else if (old->type == new->type && json_is_container(old) &&
             (old->type == NODE_ARRAY || was->role == ROLE_PLAIN)) {
    compare_by_name(differ, old, new);
    if (old->type == NODE_ARRAY)
      compare_in_order(differ, old, new);
  } else if (was->hash != is->hash && !str_equal(json_text(old), json_text(new))) {
    add_change(differ, old, new);
  }
}

void changes_find(Changes *changes, Outline outlines[2], const Topic *const topics[2],
                  Arena *arena) {
  Differ differ = {changes, outlines, topics, .arena = arena};
  for (int version = OLD; version <= NEW; version++)
    if (topics[version]->value)
      differ.digests[version] =
          outline_digest(&outlines[version], topics[version], &differ.scratch);
  if (topics[OLD]->value && topics[NEW]->value)
    compare_values(&differ, topics[OLD]->value, topics[NEW]->value);
  else
    add_change(&differ, topics[OLD]->value, topics[NEW]->value);
  buf_free(&differ.path);
  buf_free(&differ.pattern);
  buf_free(&differ.json);
  arena_free(&differ.scratch);
}
