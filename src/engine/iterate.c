#include "engine/iterate.h"

#include "engine/key.h"

size_t value_count(Value value) {
  return value.kind == VALUE_LIST   ? value.size
         : value.kind == VALUE_JSON ? value.node->count
         : value.kind == VALUE_ROW  ? row_entries(value.row)->count
                                    : 0;
}

Iterator iterate(Value source) {
  return (Iterator){
      .source = source,
      .count = (int64_t)value_count(source),
      .node = source.kind == VALUE_JSON ? source.node + 1 : NULL,
      .entry = source.kind == VALUE_ROW ? row_entries(source.row)->oldest : NULL,
  };
}

Iterator iterate_range(Value from, Value to) {
  Iterator range = {.source = from, .is_range = true};
  if (from.kind == VALUE_INTEGER && to.kind == VALUE_INTEGER && from.integer < to.integer &&
      __builtin_sub_overflow(to.integer, from.integer, &range.count))
    range.count = INT64_MAX;
  return range;
}

void iterator_take(Machine *machine, Iterator *iterator, Value *key, Value *value) {
  int64_t index = iterator->index++;
  if (key)
    *key = value_integer(index);
  if (iterator->is_range) {
    *value = value_integer(iterator->source.integer + index);
  } else if (iterator->node) {
    if (key && iterator->source.node->type == NODE_OBJECT)
      *key = value_string(json_decoded_key(iterator->node, &machine->scratch));
    *value = machine_value_of(machine, iterator->node);
    if (key)
      key->origin = value->origin;
    iterator->node += iterator->node->span;
  } else if (iterator->entry) {
    if (key)
      *key = key_decode(machine, map_key(iterator->entry));
    *value = state_live(&((Cell *)map_block(iterator->entry))->value);
    iterator->entry = iterator->entry->newer;
  } else {
    *value = state_live(&iterator->source.items[index]);
  }
}

Value iterator_collect(Machine *machine, Iterator iterator) {
  Value list = machine_new_list(machine, (size_t)(iterator.count - iterator.index));
  for (size_t i = 0; i < list.size; i++)
    if (!iterator_next(machine, &iterator, NULL, &list.items[i]))
      return ABSENT;
  return machine_seal_list(machine, list);
}
