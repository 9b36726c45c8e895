#include "engine/lists.h"

#include "engine/compare.h"
#include "engine/key.h"
#include "engine/wording.h"

static bool has_items(const Value *value) {
  return value->kind > VALUE_STRING;
}

Value list_range(Machine *machine, const Value *const *in) {
  return iterator_collect(machine, iterate_range(*in[0], *in[1]));
}

Value list_join(Machine *machine, const Value *const *in) {
  if (!has_items(in[0]))
    return ABSENT;
  Iterator items = iterate(*in[0]);
  Buf text = {0};
  bool is_first = true;
  for (Value item; iterator_next(machine, &items, NULL, &item);) {
    if (item.kind != VALUE_STRING)
      continue;
    buf_add(&text, is_first ? STR("") : value_text(*in[1]));
    buf_add(&text, value_text(item));
    is_first = false;
  }
  return wording_take(machine, &text);
}

Value list_sum(Machine *machine, const Value *const *in) {
  if (!has_items(in[0]))
    return ABSENT;
  Iterator items = iterate(*in[0]);
  Value total = value_integer(0);
  for (Value item; iterator_next(machine, &items, NULL, &item);)
    if (value_is_number(item))
      total = eval_arithmetic(machine, EXPR_ADD, total, item);
  return total;
}

Value list_index_of(Machine *machine, const Value *const *in) {
  if (!has_items(in[0]))
    return ABSENT;
  Iterator items = iterate(*in[0]);
  for (Value item; iterator_next(machine, &items, NULL, &item);)
    if (values_equal(machine, item, *in[1]))
      return value_integer(items.index - 1);
  return ABSENT;
}

Value list_distinct(Machine *machine, const Value *const *in) {
  if (!has_items(in[0]))
    return ABSENT;
  Iterator items = iterate(*in[0]);
  Map seen = {0};
  size_t count = 0;
  Str key;
  for (Value item; seen.count == count && iterator_next(machine, &items, NULL, &item);) {
    if (key_encode(machine, item, &key)) {
      map_obtain(&seen, key, 0);
      count++;
    }
  }
  Value is_distinct = value_boolean(seen.count == count);
  map_free(&seen);
  return is_distinct;
}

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

Value list_sorted(Machine *machine, const Value *const *in) {
  Value list = has_items(in[0]) ? iterator_collect(machine, iterate(*in[0])) : ABSENT;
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

Value list_nested(Machine *machine, const Value *const *in) {
  Value value = function_read(machine, in[0]);
  Value name = *in[1];
  Value names =
      name.kind == VALUE_STRING ? (Value){.kind = VALUE_LIST, .size = 1, .items = &name} : name;
  if (value.kind != VALUE_JSON || names.kind != VALUE_LIST)
    return ABSENT;
  Value list = machine_new_list(machine, gather(machine, value.node, names, NULL));
  if (list.size)
    gather(machine, value.node, names, list.items);
  return list;
}
