#include "engine/lists.h"

#include "engine/compare.h"
#include "engine/iterate.h"

typedef struct {
  Value value;
  size_t index;
} Ranked;

static int rank_of_kind(Value value) {
  return value_is_number(value)       ? 0
         : value.kind == VALUE_STRING ? 1
         : value.kind == VALUE_LIST   ? 2
                                      : 3;
}

static int compare_values(Value a, Value b) {
  int order = rank_of_kind(a) - rank_of_kind(b);
  if (order || values_order(a, b, &order) || a.kind != VALUE_LIST)
    return order;
  for (size_t i = 0; !order && i < MIN_OF(a.size, b.size); i++)
    order = compare_values(a.items[i], b.items[i]);
  return order ? order : (a.size > b.size) - (a.size < b.size);
}

static int compare_ranked(const void *left, const void *right) {
  const Ranked *a = left;
  const Ranked *b = right;
  int order = compare_values(a->value, b->value);
  return order ? order : (a->index > b->index) - (a->index < b->index);
}

Value list_sorted(Machine *machine, Value items) {
  Value list = items.kind > VALUE_STRING ? iterator_collect(machine, iterate(items)) : ABSENT;
  if (list.size < 2)
    return list;
  Ranked *ranked = mem_resize(NULL, list.size, sizeof *ranked);
  for (size_t i = 0; i < list.size; i++)
    ranked[i] = (Ranked){list.items[i], i};
  qsort(ranked, list.size, sizeof *ranked, compare_ranked);
  for (size_t i = 0; i < list.size; i++)
    list.items[i] = ranked[i].value;
  free(ranked);
  return list;
}

/* Writes the objects at `out` unless that is NULL, and returns how many they are. The scanner's
 * limit on nesting bounds the recursion. */
static size_t gather(Machine *machine, const JsonNode *node, const JsonKey *key, Value *out) {
  if (!node || !json_is_container(node))
    return 0;
  if (node->type == NODE_OBJECT) {
    if (out)
      *out++ = machine_value_of(machine, node);
    return 1 + gather(machine, json_find(node, key), key, out);
  }
  size_t count = 0;
  for (const JsonNode *item = node + 1; item < node + node->span; item += item->span)
    count += gather(machine, item, key, out ? out + count : NULL);
  return count;
}

Value list_nested(Machine *machine, Value value, Value name) {
  if (value.kind != VALUE_JSON || name.kind != VALUE_STRING)
    return ABSENT;
  JsonKey key = json_key(value_text(name));
  Value list = machine_new_list(machine, gather(machine, value.node, &key, NULL));
  if (list.size)
    gather(machine, value.node, &key, list.items);
  return list;
}
