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

static bool has_one_of(Machine *machine, const JsonNode *member, Value names) {
  Str key = json_decoded_key(member, &machine->scratch);
  for (size_t i = 0; i < names.size; i++)
    if (names.items[i].kind == VALUE_STRING && str_equal(value_text(names.items[i]), key))
      return true;
  return false;
}

/* Writes the objects at `out` unless that is NULL, and returns how many they are. The scanner's
 * limit on nesting bounds the recursion. */
static size_t gather(Machine *machine, const JsonNode *node, Value names, Value *out) {
  bool is_object = node->type == NODE_OBJECT;
  if (is_object && out)
    *out = machine_value_of(machine, node);
  size_t count = is_object;
  JSON_EACH (item, node)
    if (json_is_container(item) && (!is_object || has_one_of(machine, item, names)))
      count += gather(machine, item, names, out ? out + count : NULL);
  return count;
}

Value list_nested(Machine *machine, Value value, Value name) {
  Value names =
      name.kind == VALUE_STRING ? (Value){.kind = VALUE_LIST, .size = 1, .items = &name} : name;
  if (value.kind != VALUE_JSON || names.kind != VALUE_LIST)
    return ABSENT;
  Value list = machine_new_list(machine, gather(machine, value.node, names, NULL));
  if (list.size)
    gather(machine, value.node, names, list.items);
  return list;
}
