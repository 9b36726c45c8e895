#include "reduce/draft.h"

#include "base/utf8.h"
#include "export/records.h"
#include "reduce/links.h"

static void split_lines(Draft *draft) {
  for (Str rest = buf_str(&draft->input.bytes); rest.size;) {
    Str text = str_between(rest.data, memchr(rest.data, '\n', rest.size));
    VEC_PUSH(&draft->lines, (Line){.text = text});
    rest = str_after(rest, text.size + 1);
  }
}

static uint32_t kind_of(Map *kinds, const Item *item, Str label, Buf *key) {
  uint32_t facts[] = {item->connection, item->kind, item->side, item->event};
  key->size = 0;
  buf_add(key, (Str){(const char *)facts, sizeof facts});
  buf_add(key, label);
  uint32_t *kind = MAP_PUT(kinds, buf_str(key), uint32_t);
  return *kind = *kind ? *kind : kinds->count;
}

static void describe_lines(Draft *draft) {
  Linker *linker = linker_new(draft->transcript.check.facts.is_causal, &draft->arena);
  Map kinds = {0};
  Buf key = {0};
  VEC_EACH (item, &draft->transcript.items) {
    Line *line = draft_line(draft, item->start.line);
    if (!line || line->frame)
      continue;
    Description description = {0};
    if (item->http.exchange)
      linker_add_http(linker, line, item);
    if (item->kind == ITEM_FRAME) {
      line->frame = item;
      description = transcript_describe(&draft->transcript, item);
      linker_add(linker, line, description);
      counters_add(&draft->counters, line, description);
      echoes_add(&draft->echoes, line, description);
    }
    line->kind = kind_of(&kinds, item, description.label, &key);
  }
  counters_finish(&draft->counters);
  linker_free(linker);
  map_free(&kinds);
  buf_free(&key);
}

Draft *draft_new(const Input *input, Buf *text) {
  Draft *draft = MEM_NEW(Draft);
  draft->input = input_draft(input);
  draft->input.options.skips_rules = true;
  draft->input.bytes = *text;
  *text = (Buf){0};
  Failure failure = {0};
  transcript_open(&draft->transcript, &draft->input, &failure);
  failure_clear(&failure);
  split_lines(draft);
  describe_lines(draft);
  return draft;
}

void draft_free(Draft *draft) {
  if (!draft)
    return;
  VEC_EACH (line, &draft->lines)
    VEC_FREE(&line->edits);
  VEC_FREE(&draft->lines);
  counters_free(&draft->counters);
  echoes_free(&draft->echoes);
  transcript_close(&draft->transcript);
  input_close(&draft->input);
  arena_free(&draft->arena);
  free(draft);
}

/* A member starts at the quote that opens its key. */
static const char *start_of(const JsonNode *value) {
  return value->key_gap ? json_raw_key(value).data - 1 : value->text;
}

const JsonNode *draft_value_at(const Draft *draft, Location location) {
  const Line *line = draft_line(draft, location.line);
  if (!line || !line->frame || !line->frame->value_is_in_source || !location.column)
    return NULL;
  Str before = utf8_prefix(line->frame->source, location.column - 1);
  const char *at = before.data + before.size;
  const JsonNode *frame = line->frame->value;
  const JsonNode *found = frame;
  for (const JsonNode *value = frame; value < frame + frame->span; value++)
    if (start_of(value) <= at && at < json_end(value))
      found = value;
  return found;
}

void draft_edit(Draft *draft, Line *line, const JsonNode *value, Str text) {
  VEC_PUSH(&line->edits, (Edit){value, arena_str(&draft->arena, text)});
}

static int compare_edits(const void *a, const void *b) {
  const JsonNode *first = ((const Edit *)a)->value;
  const JsonNode *second = ((const Edit *)b)->value;
  return (first > second) - (first < second);
}

/* A value that is removed takes the comma after it, or as the last one the comma before it.
 * Returns where the text goes on. */
static const char *skip_comma(Buf *out, const char *after) {
  while (char_is_space(*after))
    after++;
  if (*after == ',')
    return after + 1;
  while (char_is_space(out->data[out->size - 1]))
    out->size--;
  out->size -= out->data[out->size - 1] == ',';
  return after;
}

/* Appends `text`, in which the edited values lie. */
static void add_edited(Buf *out, Str text, Edits *edits) {
  qsort(edits->items, edits->count, sizeof(Edit), compare_edits);
  const char *done = text.data;
  VEC_EACH (edit, edits) {
    if (edit->value->text < done)
      continue;
    buf_add(out, str_between(done, edit->text.size ? edit->value->text : start_of(edit->value)));
    buf_add(out, edit->text);
    done = edit->text.size ? json_end(edit->value) : skip_comma(out, json_end(edit->value));
  }
  buf_add(out, str_between(done, text.data + text.size));
}

static void add_line(Buf *out, const Line *line, Edits *edits, Rewriter *rewriter) {
  const Item *frame = line->frame;
  if (edits->count && !frame->value_is_in_source) {
    Buf body = {0};
    JsonDoc doc = {0};
    add_edited(&body, json_text(frame->value), edits);
    export_add_item(out, (Item[]){rewriter_replace(rewriter, frame, buf_str(&body))}, &doc);
    json_doc_free(&doc);
    buf_free(&body);
    return;
  }
  if (edits->count)
    add_edited(out, frame->source, edits);
  else
    buf_add(out, line->text);
  buf_add_char(out, '\n');
}

bool draft_write_cut(Draft *draft, Buf *out, LineNumbers *origins) {
  bool is_sound = true;
  Edits edits = {0};
  Arena scratch = {0};
  out->size = origins->count = 0;
  counters_close_up(&draft->counters);
  VEC_EACH (line, &draft->lines) {
    if (line->is_dropped || !is_sound)
      continue;
    edits.count = 0;
    arena_reset(&scratch);
    VEC_EACH (edit, &line->edits)
      VEC_PUSH(&edits, *edit);
    is_sound = counters_edit(line, &edits, &scratch);
    echoes_edit(line, &edits, &scratch);
    add_line(out, line, &edits, &draft->transcript.rewriter);
    VEC_PUSH(origins, (uint64_t)(line - draft->lines.items) + 1);
  }
  VEC_EACH (line, &draft->lines) {
    line->is_dropped = false;
    line->edits.count = 0;
  }
  VEC_FREE(&edits);
  arena_free(&scratch);
  return is_sound;
}
