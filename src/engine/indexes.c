#include "engine/indexes.h"

#include "json/keys.h"

/* Making an index costs about as much as this many searches. */
enum { SEARCHES_BEFORE_INDEX = 16 };

typedef struct {
  size_t searches;
  JsonMember *children; /* an object's by key, an array's in order; NULL until it pays */
} Index;

static bool lies_in(const JsonNode *node, const JsonNode *root) {
  return root && (uintptr_t)node - (uintptr_t)root < root->span * sizeof *node;
}

static JsonMember *list_elements(const JsonNode *array, Arena *arena) {
  JsonMember *elements = arena_zeroed(arena, array->count * sizeof *elements);
  size_t count = 0;
  JSON_EACH (element, array)
    elements[count++].value = element;
  return elements;
}

static const JsonMember *indexed_children(Machine *machine, const JsonNode *container) {
  bool is_passing = lies_in(container, machine->root) || lies_in(container, machine->item->record);
  Indexes *indexes = is_passing ? &machine->frame_indexes : &machine->stored_indexes;
  uintptr_t address = (uintptr_t)container;
  Index *index = MAP_PUT(&indexes->by_node, ((Str){(const char *)&address, sizeof address}), Index);
  if (++index->searches == SEARCHES_BEFORE_INDEX)
    index->children = container->type == NODE_OBJECT
                          ? json_sorted_members(container, &indexes->arena)
                          : list_elements(container, &indexes->arena);
  return index->children;
}

const JsonNode *indexes_search_large(Machine *machine, const JsonNode *object, const JsonKey *key) {
  const JsonMember *members = indexed_children(machine, object);
  if (!members)
    return json_find(object, key);
  /* Finds the last member that is not after the key, since of repeated keys the last wins. */
  size_t low = 0;
  for (size_t high = object->count; high - low > 1;) {
    size_t middle = low + (high - low) / 2;
    *(str_compare(members[middle].key, key->name) <= 0 ? &low : &high) = middle;
  }
  return str_equal(members[low].key, key->name) ? members[low].value : NULL;
}

const JsonNode *indexes_element(Machine *machine, const JsonNode *array, size_t index) {
  bool is_near = index <= UNINDEXED_MAX || array->span == array->count + 1U;
  const JsonMember *elements = is_near ? NULL : indexed_children(machine, array);
  return elements ? elements[index].value : json_element(array, index);
}

Str indexes_decoded(Machine *machine, const JsonNode *string) {
  enum { SHORT = 256 };
  if (string->size <= SHORT)
    return json_decoded(string, &machine->scratch);
  uintptr_t address = (uintptr_t)string->text;
  Str *text = MAP_PUT(&machine->frame_indexes.by_node,
                      ((Str){(const char *)&address, sizeof address}), Str);
  if (!text->data)
    *text = json_decoded(string, &machine->scratch);
  return *text;
}

static void drop(Indexes *indexes) {
  map_free(&indexes->by_node);
  arena_free(&indexes->arena);
}

void indexes_forget(Machine *machine) {
  if (machine->frame_indexes.by_node.count)
    drop(&machine->frame_indexes);
  if (machine->state.has_dropped_large_json) {
    machine->state.has_dropped_large_json = false;
    drop(&machine->stored_indexes);
  }
}

void indexes_free(Machine *machine) {
  drop(&machine->frame_indexes);
  drop(&machine->stored_indexes);
}
