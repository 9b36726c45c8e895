#include "replay/recount.h"

#include <inttypes.h>

#include "base/mem.h"

typedef struct {
  int64_t first, next;
} Count;

/* Larger numbers are left alone, so that no sum overflows. */
#define LARGEST_COUNT ((int64_t)1 << 53)

static bool number_of(const Mark *mark, MarkKind kind, int64_t *number) {
  int64_t value;
  if (mark->kind != kind || !json_int64(mark->node, &value) || value <= -LARGEST_COUNT ||
      value >= LARGEST_COUNT)
    return false;
  *number = value;
  return true;
}

static Description describe(Recount *recount, Str frame) {
  json_scan(&recount->doc, frame);
  return describe_frame(recount->describer, recount->doc.nodes, recount->side);
}

static Count *count_of(Recount *recount, const Mark *mark, int64_t first) {
  if (!map_find(&recount->counts, mark->text))
    *MAP_PUT(&recount->counts, mark->text, Count) = (Count){first, first};
  return map_get(&recount->counts, mark->text);
}

CountSteps recount_measure(Recount *recount, Str frame, Arena *arena) {
  Description description = describe(recount, frame);
  CountSteps steps = {arena_alloc(arena, description.count * sizeof(CountStep))};
  for (const Mark *mark = description.marks; mark < description.marks + description.count; mark++) {
    int64_t number;
    if (!number_of(mark, MARK_COUNTER, &number))
      continue;
    Count *count = count_of(recount, mark, number);
    steps.items[steps.count++] = (CountStep){count->first, number - count->next};
    count->next = number + mark->span;
  }
  return steps;
}

static Str renumbered_key(Recount *recount, const Mark *mark, int64_t recorded) {
  recount->scratch.size = 0;
  buf_printf(&recount->scratch, "%" PRId64 " ", recorded);
  buf_add(&recount->scratch, mark->text);
  return buf_str(&recount->scratch);
}

static int64_t take_number(Recount *recount, const Mark *mark, int64_t recorded, CountStep step) {
  Count *count = count_of(recount, mark, step.first);
  int64_t number = MAX_OF(count->next + step.step, count->first);
  VEC_PUSH(&recount->changes, (CountChange){&count->next, count->next});
  count->next = number + mark->span;
  *MAP_PUT(&recount->renumbered, renumbered_key(recount, mark, recorded), int64_t) = number;
  return number;
}

/* Such a number has been translated already. */
static bool is_id(Description description, const JsonNode *node) {
  for (size_t i = 0; i < description.count; i++)
    if (description.marks[i].kind == MARK_ID && description.marks[i].node == node)
      return true;
  return false;
}

static void replace_number(Buf *frame, const JsonNode *node, int64_t number) {
  Buf changed = {0};
  buf_add(&changed, str_between(frame->data, node->text));
  buf_printf(&changed, "%" PRId64, number);
  buf_add(&changed, str_between(json_end(node), frame->data + frame->size));
  buf_free(frame);
  *frame = changed;
}

void recount_apply(Recount *recount, CountSteps steps, Buf *frame) {
  Description description = describe(recount, buf_str(frame));
  size_t taken = 0;
  recount->changes.count = 0;
  for (size_t i = 0; i < description.count; i++) {
    const Mark *mark = &description.marks[i];
    int64_t recorded = 0;
    int64_t number = 0;
    if (number_of(mark, MARK_COUNTER, &recorded)) {
      CountStep step = taken < steps.count ? steps.items[taken++] : (CountStep){recorded};
      number = take_number(recount, mark, recorded, step);
    } else if (mark->kind == MARK_CITES && !is_id(description, mark->node) &&
               number_of(mark, MARK_CITES, &recorded)) {
      const int64_t *cited = map_get(&recount->renumbered, renumbered_key(recount, mark, recorded));
      number = cited ? *cited : recorded;
    }
    if (number == recorded)
      continue;
    /* The key of a later count may hold this number, as a step's holds its turn's. */
    replace_number(frame, mark->node, number);
    description = describe(recount, buf_str(frame));
  }
}

void recount_undo(Recount *recount) {
  while (recount->changes.count) {
    CountChange change = recount->changes.items[--recount->changes.count];
    *change.next = change.before;
  }
}

void recount_free(Recount *recount) {
  VEC_FREE(&recount->changes);
  map_free(&recount->counts);
  map_free(&recount->renumbered);
  json_doc_free(&recount->doc);
  buf_free(&recount->scratch);
}
