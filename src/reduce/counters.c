#include "reduce/counters.h"

#include <inttypes.h>

typedef struct CounterUse {
  struct CounterUse *next; /* of its line */
  const Line *line;
  const JsonNode *value;
  uint32_t counter;
  uint32_t span; /* how many numbers the frame takes; 0 for a citation */
  uint64_t number;

  uint64_t gone_below;
  bool is_gone;
} CounterUse;

void counters_add(Counters *counters, Line *line, Description description) {
  arena_reset(&counters->scratch);
  for (size_t i = 0; i < description.count; i++) {
    const Mark *mark = &description.marks[i];
    if ((mark->kind != MARK_COUNTER && mark->kind != MARK_CITES) || !json_is_count(mark->node))
      continue;
    Str key = marks_connection_key(line->frame, mark->text, &counters->scratch);
    uint32_t *counter = MAP_PUT(&counters->counters, key, uint32_t);
    *counter = *counter ? *counter : counters->counters.count;
    CounterUse use = {.next = line->counters,
                      .line = line,
                      .value = mark->node,
                      .counter = *counter,
                      .span = mark->kind == MARK_COUNTER ? mark->span : 0,
                      .number = json_digits(json_text(mark->node))};
    line->counters = arena_copy(&counters->arena, &use, sizeof use);
    VEC_PUSH(&counters->uses, line->counters);
  }
}

static int compare_uses(const void *a, const void *b) {
  const CounterUse *first = *(CounterUse *const *)a;
  const CounterUse *second = *(CounterUse *const *)b;
  if (first->counter != second->counter)
    return first->counter < second->counter ? -1 : 1;
  return (first->number > second->number) - (first->number < second->number);
}

void counters_finish(Counters *counters) {
  if (counters->uses.count)
    qsort((void *)counters->uses.items, counters->uses.count, sizeof(CounterUse *), compare_uses);
}

void counters_free(Counters *counters) {
  VEC_FREE(&counters->uses);
  map_free(&counters->counters);
  arena_free(&counters->arena);
  arena_free(&counters->scratch);
}

void counters_close_up(Counters *counters) {
  CounterUse **uses = counters->uses.items;
  uint64_t gone = 0;       /* how many numbers are, of those below `gone_until` */
  uint64_t gone_until = 0; /* just past the highest one that is gone so far */
  for (size_t first = 0, end = 0; first < counters->uses.count; first = end) {
    if (first && uses[first]->counter != uses[first - 1]->counter)
      gone = gone_until = 0;
    uint64_t number = uses[first]->number;
    uint32_t dropped_span = 0;
    bool is_kept = false;
    for (; end < counters->uses.count && compare_uses(&uses[first], &uses[end]) == 0; end++) {
      is_kept |= uses[end]->span && !uses[end]->line->is_dropped;
      dropped_span = MAX_OF(dropped_span, uses[end]->span);
    }
    if (!is_kept && dropped_span && number + dropped_span > gone_until) {
      gone += number + dropped_span - MAX_OF(number, gone_until);
      gone_until = number + dropped_span;
    }
    for (size_t i = first; i < end; i++) {
      uses[i]->is_gone = !is_kept && number < gone_until;
      uses[i]->gone_below = gone - (number < gone_until ? gone_until - number : 0);
    }
  }
}

bool counters_edit(const Line *line, Edits *edits, Arena *arena) {
  for (const CounterUse *use = line->counters; use; use = use->next) {
    if (use->is_gone && (use->value->key_gap || use->value == line->frame->value))
      return false;
    if (use->is_gone)
      VEC_PUSH(edits, (Edit){use->value});
    else if (use->gone_below)
      VEC_PUSH(edits, (Edit){use->value, str_from(arena_printf(arena, "%" PRIu64,
                                                               use->number - use->gone_below))});
  }
  return true;
}
