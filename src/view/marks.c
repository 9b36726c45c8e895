#include "view/marks.h"

#include <fnmatch.h>

#include "secrets/secrets.h"

bool marks_label_matches(const LabelGlobs *globs, Str label) {
  bool is_match = false;
  Buf name = {0};
  if (globs->count)
    buf_add(&name, label);
  for (size_t i = 0; i < globs->count && !is_match; i++)
    is_match = fnmatch(globs->items[i], buf_cstr(&name), 0) == 0;
  buf_free(&name);
  return is_match;
}

bool marks_include(Description description, MarkKind kind) {
  for (size_t i = 0; i < description.count; i++)
    if (description.marks[i].kind == kind)
      return true;
  return false;
}

const Mark **marks_by_node(Description description, const JsonNode *frame, Arena *arena) {
  const Mark **marks = arena_zeroed(arena, frame->span * sizeof(const Mark *));
  for (size_t i = 0; i < description.count; i++) {
    const Mark *mark = &description.marks[i];
    bool is_plain = json_is(mark->node, NODE_STRING) || json_is(mark->node, NODE_NUMBER);
    if (is_plain &&
        (mark->kind == MARK_ID || mark->kind == MARK_CLOCK || mark->kind == MARK_SECRET))
      marks[mark->node - frame] = mark;
  }
  return marks;
}

Str marks_id_key(const Mark *id, Arena *arena) {
  bool is_string = id->node->type == NODE_STRING;
  Str value = is_string ? json_decoded(id->node, arena) : json_text(id->node);
  Buf key = {0};
  buf_add(&key, id->text);
  buf_add(&key, is_string ? STR("\0\"") : STR("\0"));
  buf_add(&key, value);
  Str kept = arena_str(arena, buf_str(&key));
  buf_free(&key);
  return kept;
}

Str marks_connection_key(const Item *frame, Str key, Arena *arena) {
  size_t prefix = sizeof frame->connection;
  char *bytes = arena_alloc(arena, prefix + key.size);
  memcpy(bytes, &frame->connection, prefix);
  if (key.size)
    memcpy(bytes + prefix, key.data, key.size);
  return (Str){bytes, prefix + key.size};
}

void marks_add_words(Buf *out, const JsonNode *words, Arena *scratch) {
  for (const JsonNode *part = words; part < words + words->span; part++)
    if (part->type == NODE_STRING)
      buf_add(out, json_decoded(part, scratch));
}

bool marks_is_random_word(Str text) {
  bool has_digit = false;
  for (size_t i = 0; i < text.size; i++) {
    if (!char_is_in_word(text.data[i]))
      return false;
    has_digit |= char_is_digit(text.data[i]);
  }
  return has_digit && text.size >= MARKS_RANDOM_SIZE;
}

Str marks_first_word(Str text) {
  Str word = {text.data, 0};
  while (word.size < text.size && char_is_in_word(text.data[word.size]))
    word.size++;
  if (word.size == 0)
    word.size = text.data[0] == '\\' && text.size > 1 ? 2 : 1;
  return word;
}

Str marks_masked_text(Str text, Buf *memory) {
  memory->size = 0;
  buf_add(memory, text);
  if (text.size)
    secrets_mask_all(memory->data, memory->size);
  return buf_str(memory);
}

const JsonNode *marks_masked_copy(Describer *describer, const JsonNode *frame, Side side,
                                  Buf *memory) {
  memory->size = 0;
  const JsonNode *copy = json_clone(frame, buf_reserve(memory, json_clone_size(frame)));
  /* A mask has its secret's size and escapes, so the nodes stay true. */
  describe_mask_secrets(describer, frame, side, (char *)copy->text);
  return copy;
}

const JsonNode *marks_masked_frame(const CheckResult *check, const Item *frame, Buf *memory) {
  const JsonNode *copy = marks_masked_copy(result_describer(check, frame->connection), frame->value,
                                           frame->side, memory);
  stream_masks_apply(&check->stream_masks, frame->frame, copy, (char *)copy->text);
  return copy;
}
