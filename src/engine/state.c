#include "engine/state.h"

#include "engine/indexes.h"
#include "engine/walk.h"

/* Comes before the bytes of each string, JSON value, list and array of fields. */
typedef struct {
  uint64_t size : 63;
  uint64_t is_lent : 1;
} AllocationHeader;

enum { MALLOC_OVERHEAD = 16, FIELDS_AHEAD_MAX = 8 };

void state_init(State *state, size_t field_count) {
  *state = (State){.layout_size = sizeof(FieldOrder) + field_count * sizeof(uint32_t)};
  state->no_fields = arena_zeroed(&state->rows, state->layout_size);
}

static AllocationHeader *header_of(const void *block) {
  return (AllocationHeader *)block - 1;
}

static void *block_new(State *state, size_t size) {
  AllocationHeader *header = mem_alloc(sizeof *header + size);
  *header = (AllocationHeader){.size = size};
  state->bytes += size + sizeof *header + MALLOC_OVERHEAD;
  return header + 1;
}

static void block_discard(State *state, const void *block) {
  if (block)
    VEC_PUSH(&state->garbage, header_of(block));
}

static size_t entry_bytes(size_t key_size) {
  return sizeof(MapEntry) + key_size + sizeof(Cell) + sizeof(MapEntry *) + MALLOC_OVERHEAD;
}

Value state_keep_copy(State *state, Value value) {
  Value kept = value;
  kept.origin = 0;
  kept.is_owned = true;
  if (value.kind == VALUE_STRING || value.kind == VALUE_HUGE) {
    char *text = block_new(state, value.size);
    kept.text = value.size ? memcpy(text, value.text, value.size) : text;
  } else if (value.kind == VALUE_JSON) {
    kept.node = json_clone(value.node, block_new(state, json_clone_size(value.node)));
  } else if (value.kind == VALUE_LIST) {
    kept.items = block_new(state, value.size * sizeof(Value));
    for (size_t i = 0; i < value.size; i++)
      kept.items[i] = state_keep(state, value.items[i]);
  } else if (value.kind == VALUE_SCHEMA) {
    kept.schema =
        memcpy(block_new(state, sizeof *value.schema), value.schema, sizeof *value.schema);
    value.schema->stored->references++;
  } else {
    kept.is_owned = false;
  }
  return kept;
}

Value state_new_row(State *state, Location made) {
  Row *row;
  if (state->spare_rows.count) {
    row = state->spare_rows.items[--state->spare_rows.count];
  } else {
    row = ARENA_NEW(&state->rows, Row);
    state->bytes += sizeof *row;
  }
  row->layout = state->no_fields;
  row->made = made;
  return (Value){.kind = VALUE_ROW, .is_owned = true, .size = row->generation, .row = row};
}

/* Rows are only queued, since they can nest to any depth. */
static void let_go(State *state, Value value) {
  if (!value.is_owned)
    return;
  if (value.kind == VALUE_ROW) {
    VEC_PUSH(&state->dying_rows, value.row);
    return;
  }
  for (size_t i = 0; value.kind == VALUE_LIST && i < value.size; i++)
    let_go(state, value.items[i]);
  if (value.kind == VALUE_SCHEMA)
    schema_store_release(&state->schemas, value.schema->stored);
  state->has_dropped_large_json |= value.kind == VALUE_JSON && value.node->span > UNINDEXED_MAX;
  block_discard(state, value.text);
}

static void empty_row(State *state, Row *row) {
  walks_protect(state->walks, row, NULL);
  for (uint32_t i = 0; i < row->layout->count; i++)
    let_go(state, row->fields[i].value);
  block_discard(state, row->fields);
  for (MapEntry *entry = row->entries.oldest; entry; entry = entry->newer) {
    let_go(state, ((Cell *)map_block(entry))->value);
    state->bytes -= entry_bytes(entry->key_size);
  }
  map_free(&row->entries);
  if (row->text) {
    state->bytes -= row->text->held;
    rope_free(row->text);
    block_discard(state, row->text);
  }
  *row = (Row){.generation = row->generation + 1, .layout = state->no_fields};
  VEC_PUSH(&state->spare_rows, row);
}

void state_release(State *state, Value value) {
  let_go(state, value);
  while (state->dying_rows.count)
    empty_row(state, state->dying_rows.items[--state->dying_rows.count]);
}

static FieldOrder *layout_with(State *state, FieldOrder *layout, uint32_t name) {
  for (FieldOrder *child = layout->first_child; child; child = child->next_sibling)
    if (child->last_name == name)
      return child;
  FieldOrder *child = arena_copy(&state->rows, layout, state->layout_size);
  state->bytes += state->layout_size;
  child->first_child = NULL;
  child->next_sibling = layout->first_child;
  child->last_name = name;
  child->positions[name] = ++child->count;
  child->parent = layout;
  child->usual_count = child->count;
  /* Only the first row to go this way counts, so that one odd row does not make all others large.
   */
  for (FieldOrder *earlier = child; earlier->parent && !earlier->next_sibling;
       earlier = earlier->parent)
    earlier->parent->usual_count = MIN_OF(child->count, earlier->parent->count + FIELDS_AHEAD_MAX);
  return layout->first_child = child;
}

Cell *state_obtain_field(State *state, Row *row, uint32_t name) {
  if (row->layout->positions[name])
    return row_field(row, name);
  size_t used = row->layout->count * sizeof(Cell);
  row->layout = layout_with(state, row->layout, name);
  if (!row->fields || used + sizeof(Cell) > header_of(row->fields)->size) {
    Cell *fields =
        block_new(state, MAX_OF(row->layout->usual_count * sizeof(Cell), used + used / 2));
    if (row->fields)
      memcpy(fields, row->fields, used);
    block_discard(state, row->fields);
    row->fields = fields;
  }
  return memset(&row->fields[row->layout->count - 1], 0, sizeof(Cell));
}

Cell *state_obtain_entry(State *state, Row *row, Str key) {
  uint32_t count = row->entries.count;
  MapEntry *entry = map_obtain(&row->entries, key, sizeof(Cell));
  if (row->entries.count > count)
    state->bytes += entry_bytes(key.size);
  else if (state->walks)
    walks_protect(state->walks, row, entry);
  return map_block(entry);
}

Rope *state_obtain_text(State *state, Row *row) {
  if (!row->text)
    row->text = memset(block_new(state, sizeof(Rope)), 0, sizeof(Rope));
  return row->text;
}

void state_remove_entry(State *state, Row *row, MapEntry *entry) {
  if (!entry)
    return;
  walks_protect(state->walks, row, entry);
  Value value = ((Cell *)map_block(entry))->value;
  state->bytes -= entry_bytes(entry->key_size);
  map_remove(&row->entries, entry);
  state_release(state, value);
}

void state_append(State *state, Cell *cell, Str text) {
  Value *string = &cell->value;
  size_t size = string->size + text.size;
  if (size > header_of(string->text)->size) {
    block_discard(state, string->text);
    string->text = memcpy(block_new(state, size + size / 2), string->text, string->size);
  }
  if (text.size)
    memcpy((char *)string->text + string->size, text.data, text.size);
  string->size = (uint32_t)size;
}

void state_splice(State *state, Cell *cell, size_t start, size_t count, const Value *owned,
                  size_t owned_count) {
  if (cell->value.kind != VALUE_LIST)
    state_put(state, cell, state_keep(state, (Value){.kind = VALUE_LIST}), cell->location);
  Value *list = &cell->value;
  for (size_t i = start; i < start + count; i++)
    state_release(state, list->items[i]);

  Value *old = list->items;
  size_t size = list->size - count + owned_count;
  if (header_of(old)->is_lent || size * sizeof(Value) > header_of(old)->size) {
    list->items =
        memcpy(block_new(state, (size + size / 2) * sizeof(Value)), old, start * sizeof(Value));
    block_discard(state, old);
  }
  memmove(list->items + start + owned_count, old + start + count,
          (list->size - start - count) * sizeof(Value));
  list->size = (uint32_t)size;
  for (size_t i = 0; i < owned_count; i++) {
    list->items[start + i] = owned[i];
    if (owned[i].kind == VALUE_LIST && owned[i].nesting >= list->nesting)
      list->nesting = owned[i].nesting + 1;
  }
}

void state_lend(Value list) {
  header_of(list.items)->is_lent = true;
}

void state_sweep(State *state) {
  VEC_EACH (header, &state->garbage) {
    state->bytes -=
        ((AllocationHeader *)*header)->size + sizeof(AllocationHeader) + MALLOC_OVERHEAD;
    free(*header);
  }
  state->garbage.count = 0;
  schema_store_sweep(&state->schemas, &state->bytes);
}

void state_free(State *state) {
  state_sweep(state);
  VEC_FREE(&state->garbage);
  schema_store_free(&state->schemas);
  VEC_FREE(&state->dying_rows);
  VEC_FREE(&state->spare_rows);
  arena_free(&state->rows);
}
