/* Walks the items of any value that has some: a list, an array, an object, a table or a range. */
#pragma once

#include "engine/machine.h"

typedef struct {
  Value source;
  int64_t index, count; /* a range counts from `source.integer` */
  bool is_range;
  const JsonNode *node;
  MapEntry *entry;
} Iterator;

static inline bool value_is_sequence(Value value) {
  return value.kind == VALUE_LIST || (value.kind == VALUE_JSON && value.node->type == NODE_ARRAY);
}

/* 0 for a value that has no items. */
size_t value_count(Value value);

/* A table must not change while it is walked. */
Iterator iterate(Value source);

/* Empty unless both ends are integers. */
Iterator iterate_range(Value from, Value to);

/* For iterator_next, once it knows that there is an item. */
void iterator_take(Machine *machine, Iterator *iterator, Value *key, Value *value);

/* `key` may be NULL. For a sequence it is the index. */
static inline bool iterator_next(Machine *machine, Iterator *iterator, Value *key, Value *value) {
  if (iterator->index >= iterator->count || !machine_step(machine))
    return false;
  iterator_take(machine, iterator, key, value);
  return true;
}

/* A list of the items that are left. */
Value iterator_collect(Machine *machine, Iterator iterator);
