#include "reduce/echoes.h"

#include "base/hash.h"
#include "reduce/links.h"
#include "json/escape.h"

/* Fewer may be a word of the protocol, such as "completed", that the pieces spell by chance. */
enum { LEAST_ECHO_BYTES = 24 };

typedef struct {
  Line *line;
  size_t start, end; /* within the joined text */
} TextPiece;

typedef struct EchoedText {
  Buf bytes;
  uint64_t hash;
  VEC(TextPiece) pieces;
} EchoedText;

/* A string that starts with the first `head` pieces of a text, and ends with those from `tail` up
 * to `count`. */
typedef struct {
  const EchoedText *text;
  size_t head, tail, count;
} Echo;

typedef struct EchoUse {
  struct EchoUse *next;
  const JsonNode *value; /* NULL for a likeness that is too slight to act on */
  Echo echo;
} EchoUse;

static void remember(Echoes *echoes, uint64_t hash, Echo echo) {
  *MAP_PUT(&echoes->known, ((Str){(const char *)&hash, sizeof hash}), Echo) = echo;
}

static void add_use(Echoes *echoes, Line *line, const JsonNode *value, Echo echo) {
  line->echoes = arena_copy(&echoes->arena, &(EchoUse){line->echoes, value, echo}, sizeof(EchoUse));
}

static void add_piece(Echoes *echoes, Line *line, Str key, const JsonNode *words) {
  EchoedText **open = MAP_PUT(&echoes->open, key, EchoedText *);
  if (!*open) {
    *open = arena_copy(&echoes->arena, &(EchoedText){.hash = 1}, sizeof(EchoedText));
    VEC_PUSH(&echoes->texts, *open);
  }
  EchoedText *text = *open;
  size_t start = text->bytes.size;
  marks_add_words(&text->bytes, words, &echoes->scratch);
  if (text->bytes.size == start)
    return;
  text->hash = hash_running(text->hash, str_after(buf_str(&text->bytes), start));
  VEC_PUSH(&text->pieces, (TextPiece){line, start, text->bytes.size});
  size_t count = text->pieces.count;
  if (count > 1 && text->bytes.size >= LEAST_ECHO_BYTES)
    remember(echoes, text->hash, (Echo){text, count, count, count});
}

static Str words_of(const EchoedText *text, size_t index) {
  const TextPiece *piece = &text->pieces.items[index];
  return (Str){text->bytes.data + piece->start, piece->end - piece->start};
}

/* Returns how many bytes of `string` the pieces account for. */
static size_t match_ends(Str string, Echo *echo) {
  Str rest = string;
  for (; echo->head < echo->count && str_starts_with(rest, words_of(echo->text, echo->head));
       echo->head++)
    rest = str_after(rest, words_of(echo->text, echo->head).size);
  for (; echo->tail > echo->head && str_ends_with(rest, words_of(echo->text, echo->tail - 1));
       echo->tail--)
    rest.size -= words_of(echo->text, echo->tail - 1).size;
  return string.size - rest.size;
}

static void end_text(Echoes *echoes, Line *line, Str key) {
  MapEntry *entry = map_find(&echoes->open, key);
  if (!entry)
    return;
  const EchoedText *text = *(EchoedText **)map_block(entry);
  map_remove(&echoes->open, entry);
  const JsonNode *frame = line->frame->value;
  const Echo none = {text, 0, text->pieces.count, text->pieces.count};
  EchoUse best = {0};
  size_t most = 0;
  for (const JsonNode *value = frame; value < frame + frame->span; value++) {
    Echo echo = none;
    size_t size =
        value->type == NODE_STRING ? match_ends(json_decoded(value, &echoes->scratch), &echo) : 0;
    if (size > most)
      best = (EchoUse){.value = value, .echo = echo};
    most = MAX_OF(most, size);
  }
  if (most >= LEAST_ECHO_BYTES)
    remember(echoes, hash_running(1, json_decoded(best.value, &echoes->scratch)), best.echo);
  else if (most)
    add_use(echoes, line, NULL, best.echo);
}

/* The pieces of a stream are no echoes, whatever they happen to spell. */
static void find_echoes(Echoes *echoes, Line *line, Description description) {
  const JsonNode *frame = line->frame->value;
  for (size_t i = 0; i < description.count; i++)
    if (description.marks[i].kind == MARK_STREAM && description.marks[i].node)
      return;
  for (const JsonNode *value = frame; value < frame + frame->span && echoes->known.count; value++) {
    if (value->type != NODE_STRING || value->size < LEAST_ECHO_BYTES)
      continue;
    uint64_t hash = hash_running(1, json_decoded(value, &echoes->scratch));
    const Echo *echo = map_get(&echoes->known, (Str){(const char *)&hash, sizeof hash});
    if (echo)
      add_use(echoes, line, value, *echo);
  }
}

void echoes_add(Echoes *echoes, Line *line, Description description) {
  arena_reset(&echoes->scratch);
  MarkKind holder = MARK_STREAM;
  for (size_t i = 0; i < description.count; i++) {
    const Mark *mark = &description.marks[i];
    if (mark->kind == MARK_PIECE && mark->node)
      holder = MARK_PIECE;
    else if (mark->kind == MARK_PIECE)
      end_text(echoes, line, marks_connection_key(line->frame, mark->text, &echoes->scratch));
  }
  find_echoes(echoes, line, description);
  for (size_t i = 0; i < description.count; i++) {
    const Mark *mark = &description.marks[i];
    if (mark->kind == holder && mark->node)
      add_piece(echoes, line, marks_connection_key(line->frame, mark->text, &echoes->scratch),
                mark->node);
  }
}

void echoes_free(Echoes *echoes) {
  VEC_EACH (text, &echoes->texts) {
    buf_free(&(*text)->bytes);
    VEC_FREE(&(*text)->pieces);
  }
  VEC_FREE(&echoes->texts);
  map_free(&echoes->open);
  map_free(&echoes->known);
  arena_free(&echoes->arena);
  arena_free(&echoes->scratch);
}

/* Returns the size of those pieces, the dropped ones included. */
static size_t add_kept_words(Buf *out, const EchoedText *text, size_t from, size_t to) {
  for (size_t i = from; i < to; i++)
    if (!text->pieces.items[i].line->is_dropped)
      buf_add(out, words_of(text, i));
  return from < to ? text->pieces.items[to - 1].end - text->pieces.items[from].start : 0;
}

void echoes_edit(const Line *line, Edits *edits, Arena *arena) {
  for (const EchoUse *use = line->echoes; use; use = use->next) {
    if (!use->value)
      continue;
    const Echo *echo = &use->echo;
    Str old = json_decoded(use->value, arena);
    Buf words = {0};
    Buf end = {0};
    size_t head_size = add_kept_words(&words, echo->text, 0, echo->head);
    size_t tail_size = add_kept_words(&end, echo->text, echo->tail, echo->count);
    if (head_size + tail_size <= old.size) /* else only the hashes were equal */
      buf_add(&words, (Str){old.data + head_size, old.size - head_size - tail_size});
    buf_add(&words, buf_str(&end));
    if (words.size && words.size < old.size) {
      end.size = 0;
      json_add_string(&end, buf_str(&words));
      VEC_PUSH(edits, (Edit){use->value, arena_str(arena, buf_str(&end))});
    }
    buf_free(&words);
    buf_free(&end);
  }
}

void echoes_pin_differences(const Line *line) {
  for (const EchoUse *use = line->echoes; use; use = use->next) {
    const Echo *echo = &use->echo;
    if (echo->head < echo->tail) {
      links_pin(echo->text->pieces.items[echo->head].line);
      links_pin(echo->text->pieces.items[echo->tail - 1].line);
    }
  }
}
