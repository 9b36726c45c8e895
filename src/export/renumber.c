#include "export/renumber.h"

#include <inttypes.h>

#include "secrets/secrets.h"
#include "view/marks.h"

#define UUID_PATTERN "00000000-0000-4000-8000-000000000000"
#define EPOCH "\"1970-01-01T00:00:00.000Z\""

static bool is_hex(char c) {
  return char_is_digit(c) || ((c | ' ') >= 'a' && (c | ' ') <= 'f');
}

/* A hash, a UUID and the like, whose form a protocol may insist on. */
static bool is_hex_word(Str text) {
  for (size_t i = 0; i < text.size; i++)
    if (!is_hex(text.data[i]) && text.data[i] != '-')
      return false;
  return text.size >= MARKS_RANDOM_SIZE;
}

static uint64_t next_number(Numbering *numbering, Str kind) {
  return ++*MAP_PUT(&numbering->counts, kind, uint64_t);
}

/* Keeps the size and the hyphens. All kinds share one count, as nothing else tells them apart. */
static void add_hex_name(Numbering *numbering, Buf *name, Str old) {
  uint64_t number = next_number(numbering, STR("\0hex"));
  bool is_uuid = old.size == strlen(UUID_PATTERN) && old.data[8] == '-';
  size_t start = name->size;
  buf_add(name, is_uuid ? STR(UUID_PATTERN) : old);
  for (size_t i = name->size; i-- > start && (number || !is_uuid);) {
    if (name->data[i] == '-')
      continue;
    name->data[i] = (char)('0' + number % 10);
    number /= 10;
  }
}

static void add_kind_name(Numbering *numbering, Buf *name, Str kind) {
  for (size_t i = 0; i < kind.size; i++)
    buf_add_char(name, char_is_in_word(kind.data[i]) ? kind.data[i] : '-');
  buf_printf(name, "-%" PRIu64, next_number(numbering, kind));
}

/* The new content of a string that is known already: a random word under another kind, or a number
 * in quotes, which is a fault that must stay in view. */
static const Str *known_content(Numbering *numbering, const Mark *mark) {
  Str old = json_raw_string(mark->node);
  JsonNode number = {old.data, (uint32_t)old.size, .type = NODE_NUMBER};
  Str key = marks_id_key(&(Mark){MARK_ID, mark->text, &number}, &numbering->scratch);
  const Str *known = map_get(&numbering->ids, key);
  return known ? known : map_get(&numbering->mentions, old);
}

static void add_string_name(Numbering *numbering, Buf *name, const Mark *mark) {
  Str old = json_raw_string(mark->node);
  const Str *known = known_content(numbering, mark);
  buf_add_char(name, '"');
  if (known)
    buf_add(name, *known);
  else if (is_hex_word(old))
    add_hex_name(numbering, name, old);
  else
    add_kind_name(numbering, name, mark->text);
  if (!known && marks_is_random_word(old))
    *MAP_PUT(&numbering->mentions, old, Str) =
        arena_str(&numbering->arena, str_after(buf_str(name), 1));
  buf_add_char(name, '"');
}

/* A mask ends in a digest of its secret, which differs from run to run. It is replaced by the mask
 * of a serial number. */
static void add_secret_name(Numbering *numbering, Buf *name, Str old) {
  buf_printf(name, "\"%0*" PRIu64 "\"", (int)old.size, next_number(numbering, STR("\0secret")));
  secret_mask(name->data + 1, name->size - 2);
}

static Str name_for(Numbering *numbering, const Mark *mark) {
  Str *known = MAP_PUT(&numbering->ids, marks_id_key(mark, &numbering->scratch), Str);
  if (known->size)
    return *known;
  Buf name = {0};
  if (mark->kind == MARK_SECRET)
    add_secret_name(numbering, &name, json_raw_string(mark->node));
  else if (mark->node->type == NODE_STRING)
    add_string_name(numbering, &name, mark);
  else
    buf_printf(&name, "%" PRIu64, next_number(numbering, mark->text));
  *known = arena_str(&numbering->arena, buf_str(&name));
  buf_free(&name);
  return *known;
}

static Str trait_of(const Mark *mark, Arena *arena) {
  if (mark->kind == MARK_ID)
    return str_from(arena_printf(arena, "%.*s ids", STR_ARG(mark->text)));
  return mark->kind == MARK_CLOCK ? STR("clocks") : STR("masks");
}

/* The new text of a value; empty when it stays, as does an id that is negative, fractional or
 * empty. */
static Str replacement(Numbering *numbering, const Mark *mark) {
  const JsonNode *node = mark->node;
  bool is_string = node->type == NODE_STRING;
  if (trait_is_kept(numbering->traits, trait_of(mark, &numbering->scratch)))
    return (Str){0};
  if (mark->kind == MARK_CLOCK)
    return is_string ? STR(EPOCH) : STR("0");
  bool is_ordinary = is_string ? json_raw_string(node).size > 0
                               : !(node->flags & NODE_FRACTION) && node->text[0] != '-';
  if (mark->kind == MARK_SECRET)
    is_ordinary = is_ordinary && is_string && secret_is_mask(json_raw_string(node));
  return is_ordinary ? name_for(numbering, mark) : (Str){0};
}

/* Ids also turn up where no pack marks them, as in "run 7f3a… is over". */
static void add_unmarked(const Numbering *numbering, Buf *out, Str text) {
  while (text.size) {
    Str word = marks_first_word(text);
    const Str *name = word.size >= MARKS_RANDOM_SIZE ? map_get(&numbering->mentions, word) : NULL;
    buf_add(out, name ? *name : word);
    text = str_after(text, word.size);
  }
}

static bool is_bare(const JsonNode *key, Description description) {
  for (const Mark *mark = description.marks; mark < description.marks + description.count; mark++)
    if (mark->node == key && mark->kind >= MARK_ID && mark->kind <= MARK_CITES)
      return false;
  return json_is(key, NODE_STRING) || json_is(key, NODE_NUMBER);
}

void numbering_find_marked_keys(Map *keys, Description description) {
  for (const Mark *mark = description.marks; mark < description.marks + description.count; mark++)
    if (mark_is_key(mark) && !is_bare(mark->node, description))
      *MAP_PUT(keys, mark->text, bool) = true;
}

/* Both sides' keys are of one kind, so those that were equal stay equal. */
static void imply_ids(Numbering *numbering, const Mark **marks, const JsonNode *frame,
                      Description description) {
  for (const Mark *key = description.marks; key < description.marks + description.count; key++)
    if (mark_is_key(key) && !map_find(numbering->marked_keys, key->text)) {
      Mark id = {MARK_ID, STR("key"), key->node};
      marks[key->node - frame] = arena_copy(&numbering->scratch, &id, sizeof id);
    }
}

void numbering_add_frame(Numbering *numbering, Buf *out, const JsonNode *frame,
                         Description description) {
  arena_reset(&numbering->scratch);
  const Mark **marks = marks_by_node(description, frame, &numbering->scratch);
  imply_ids(numbering, marks, frame, description);
  Str *texts = arena_zeroed(&numbering->scratch, frame->span * sizeof(Str));
  for (size_t i = 0; i < frame->span; i++)
    if (marks[i])
      texts[i] = replacement(numbering, marks[i]);

  const char *done = frame->text;
  for (size_t i = 0; i < frame->span; i++) {
    if (texts[i].size == 0)
      continue;
    add_unmarked(numbering, out, str_between(done, frame[i].text));
    buf_add(out, texts[i]);
    done = frame[i].text + frame[i].size;
  }
  add_unmarked(numbering, out, str_between(done, json_end(frame)));
}

void numbering_free(Numbering *numbering) {
  map_free(&numbering->ids);
  map_free(&numbering->mentions);
  map_free(&numbering->counts);
  arena_free(&numbering->arena);
  arena_free(&numbering->scratch);
}
