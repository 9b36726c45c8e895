#include "engine/state.h"

#include "engine/indexes.h"
#include "engine/walk.h"

/* Comes before the items of a list. */
typedef struct {
  uint32_t room;
  uint32_t is_lent;
} ListHeader;

void state_init(State *state, size_t field_count) {
  *state = (State){.order_size = sizeof(FieldOrder) + field_count * sizeof(uint32_t)};
  state->no_fields = arena_zeroed(&state->rows, state->order_size);
  state->no_contents = ARENA_NEW(&state->rows, RowContents);
}

/* ---- Memory ---- */

static ALWAYS_INLINE void *take(State *state, size_t size) {
  state->bytes += size;
  return pool_take(&state->pool, size);
}

static ALWAYS_INLINE void give_back(State *state, void *block, size_t size) {
  state->bytes -= size;
  pool_give_back(&state->pool, block, size);
}

/* For what a value that has been read may still point to. */
static void discard(State *state, const void *block, size_t size) {
  VEC_PUSH(&state->garbage, (Garbage){(void *)block, size});
}

void state_sweep(State *state) {
  VEC_EACH (garbage, &state->garbage)
    give_back(state, garbage->block, garbage->size);
  state->garbage.count = 0;
  if (state->schemas.unused.count)
    schema_store_sweep(&state->schemas, &state->bytes);
}

void state_free(State *state) {
  state_sweep(state);
  VEC_FREE(&state->garbage);
  schema_store_free(&state->schemas);
  VEC_FREE(&state->dying_rows);
  pool_free(&state->pool);
  arena_free(&state->rows);
}

/* ---- Values ---- */

/* The room that a string of this size has: up to a quarter more. */
static size_t string_room(size_t size) {
  size_t step = size < 64 ? POOL_UNIT : (size_t)1 << (61 - __builtin_clzll(size));
  return (size + step) & ~(step - 1);
}

/* The spare room of a string is not counted as held. */
static char *new_text(State *state, size_t size) {
  state->bytes += size;
  return pool_take(&state->pool, string_room(size));
}

static void discard_text(State *state, Value string) {
  state->bytes += string_room(string.size) - string.size;
  discard(state, string.text, string_room(string.size));
}

static ListHeader *header_of(const Value *items) {
  return (ListHeader *)items - 1;
}

static size_t list_bytes(size_t room) {
  return sizeof(ListHeader) + room * sizeof(Value);
}

static Value *new_items(State *state, size_t room) {
  ListHeader *header = take(state, list_bytes(room));
  *header = (ListHeader){(uint32_t)room};
  return (Value *)(header + 1);
}

static void discard_items(State *state, const Value *items) {
  discard(state, header_of(items), list_bytes(header_of(items)->room));
}

Value state_keep_copy(State *state, Value value) {
  Value kept = value;
  kept.origin = 0;
  kept.is_owned = true;
  if (value.kind == VALUE_STRING || value.kind == VALUE_HUGE) {
    char *text = new_text(state, value.size);
    str_copy(text, value_text(value));
    kept.text = text;
  } else if (value.kind == VALUE_JSON) {
    kept.node = json_clone(value.node, take(state, json_clone_size(value.node)));
  } else if (value.kind == VALUE_LIST) {
    kept.items = new_items(state, value.size);
    for (size_t i = 0; i < value.size; i++)
      kept.items[i] = state_keep(state, value.items[i]);
  } else if (value.kind == VALUE_SCHEMA) {
    kept.schema = memcpy(take(state, sizeof *value.schema), value.schema, sizeof *value.schema);
    value.schema->stored->references++;
  } else {
    kept.is_owned = false;
  }
  return kept;
}

/* Rows are only queued, since they can nest to any depth. */
static void let_go(State *state, Value owned) {
  if (owned.kind == VALUE_ROW) {
    VEC_PUSH(&state->dying_rows, owned.row);
  } else if (owned.kind == VALUE_LIST) {
    for (size_t i = 0; i < owned.size; i++)
      if (owned.items[i].is_owned)
        let_go(state, owned.items[i]);
    discard_items(state, owned.items);
  } else if (owned.kind == VALUE_SCHEMA) {
    schema_store_release(&state->schemas, owned.schema->stored);
    discard(state, owned.schema, sizeof *owned.schema);
  } else if (owned.kind == VALUE_JSON) {
    state->has_dropped_large_json |= owned.node->span > UNINDEXED_MAX;
    discard(state, owned.node, json_clone_size(owned.node));
  } else {
    discard_text(state, owned);
  }
}

void state_append(State *state, Value *string, Str text) {
  size_t size = string->size + text.size;
  if (size < string_room(string->size)) {
    state->bytes += text.size;
  } else {
    discard_text(state, *string);
    string->text = memcpy(new_text(state, size), string->text, string->size);
  }
  str_copy((char *)string->text + string->size, text);
  string->size = (uint32_t)size;
}

void state_splice(State *state, Value *list, size_t start, size_t count, const Value *owned,
                  size_t owned_count) {
  if (list->kind != VALUE_LIST)
    state_put(state, list, state_keep(state, (Value){.kind = VALUE_LIST}));
  for (size_t i = start; i < start + count; i++)
    state_release(state, list->items[i]);

  Value *old = list->items;
  size_t size = list->size - count + owned_count;
  if (header_of(old)->is_lent || size > header_of(old)->room) {
    list->items = memcpy(new_items(state, size + size / 2), old, start * sizeof(Value));
    discard_items(state, old);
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

/* ---- Rows ---- */

static size_t field_bytes(size_t room, bool has_locations) {
  return room * (sizeof(Value) + (has_locations ? sizeof(Location) : 0));
}

static size_t entry_bytes(size_t key_size) {
  return map_entry_size(key_size, sizeof(Cell));
}

Value state_new_row(State *state, const Location *made, size_t room) {
  Row *row = state->spare_rows;
  if (row) {
    state->spare_rows = row->next_spare;
  } else {
    row = ARENA_NEW(&state->rows, Row);
    state->bytes += sizeof *row;
  }
  Value *fields = room ? take(state, field_bytes(room, false)) : NULL;
  *row = (Row){row->generation,  (uint32_t)room,     false, state->no_fields,
               .fields = fields, state->no_contents, *made};
  return (Value){.kind = VALUE_ROW, .is_owned = true, .size = row->generation, .row = row};
}

/* Gives the value that the entry held. */
static Value free_entry(State *state, MapEntry *entry) {
  Value value = ((Cell *)map_block(entry))->value;
  give_back(state, entry, entry_bytes(entry->key_size));
  return value;
}

static void free_contents(State *state, Row *row) {
  RowContents *contents = row->contents;
  walks_protect(state->walks, row, NULL);
  for (MapEntry *entry = contents->entries.oldest, *newer; entry; entry = newer) {
    newer = entry->newer;
    Value value = free_entry(state, entry);
    if (value.is_owned)
      let_go(state, value);
  }
  free(contents->entries.buckets);
  if (contents->text) {
    state->bytes -= contents->text->held;
    rope_free(contents->text);
    give_back(state, contents->text, sizeof(Rope));
  }
  give_back(state, contents, sizeof *contents);
}

static void free_row(State *state, Row *row) {
  for (size_t i = 0; i < row->order->count; i++)
    if (row->fields[i].is_owned)
      let_go(state, row->fields[i]);
  if (row->room)
    give_back(state, row->fields, field_bytes(row->room, row->has_locations));
  if (row->contents != state->no_contents)
    free_contents(state, row);
  row->generation++;
  row->order = state->no_fields;
  row->contents = state->no_contents;
  row->next_spare = state->spare_rows;
  state->spare_rows = row;
}

void state_release(State *state, Value value) {
  if (value.is_owned && value.kind == VALUE_ROW)
    free_row(state, value.row);
  else if (value.is_owned)
    let_go(state, value);
  while (state->dying_rows.count)
    free_row(state, state->dying_rows.items[--state->dying_rows.count]);
}

static void add_order(State *state, FieldOrder *parent, uint32_t slot) {
  FieldOrder *child = arena_copy(&state->rows, parent, state->order_size);
  state->bytes += state->order_size;
  child->first_child = NULL;
  child->next_sibling = parent->first_child;
  child->last_slot = slot;
  child->positions[slot] = ++child->count;
  parent->first_child = child;
}

static void move_fields(State *state, Row *row, size_t room, bool has_locations) {
  Value *fields = take(state, field_bytes(room, has_locations));
  Location *locations = (Location *)(fields + room);
  for (size_t i = 0; i < row->order->count; i++) {
    fields[i] = row->fields[i];
    if (has_locations)
      locations[i] = row->has_locations ? row_locations(row)[i] : row->made;
  }
  if (row->room)
    give_back(state, row->fields, field_bytes(row->room, row->has_locations));
  row->fields = fields;
  row->room = (uint32_t)room;
  row->has_locations = has_locations;
}

Value *state_make_field(State *state, Row *row, uint32_t slot, const Location *location) {
  uint32_t count = row->order->count;
  uint32_t position = row->order->positions[slot];
  bool is_full = !position && count == row->room;
  bool has_locations = row->has_locations || memcmp(location, &row->made, sizeof *location) != 0;
  if (is_full || has_locations != row->has_locations)
    move_fields(state, row, is_full ? count + MAX_OF(count / 2, 4U) : row->room, has_locations);
  if (!position && !order_with(row->order, slot))
    add_order(state, row->order, slot);
  return row_write_in_place(row, slot, location);
}

Location row_field_location(const Row *row, uint32_t slot) {
  uint32_t position = row->order->positions[slot];
  return !position            ? (Location){0}
         : row->has_locations ? row_locations(row)[position - 1]
                              : row->made;
}

static RowContents *own_contents(State *state, Row *row) {
  if (row->contents == state->no_contents)
    row->contents = memset(take(state, sizeof(RowContents)), 0, sizeof(RowContents));
  return row->contents;
}

Value *state_write_entry(State *state, Row *row, Str key, const Location *location) {
  MapEntry *entry = map_find(row_entries(row), key);
  if (!entry) {
    entry = map_attach(&own_contents(state, row)->entries, key, take(state, entry_bytes(key.size)));
    ((Cell *)map_block(entry))->value = ABSENT;
  } else if (state->walks) {
    walks_protect(state->walks, row, entry);
  }
  Cell *cell = map_block(entry);
  cell->location = *location;
  return &cell->value;
}

void state_remove_entry(State *state, Row *row, MapEntry *entry) {
  if (!entry)
    return;
  if (state->walks)
    walks_protect(state->walks, row, entry);
  map_detach(row_entries(row), entry);
  state_release(state, free_entry(state, entry));
}

Rope *state_write_text(State *state, Row *row) {
  RowContents *contents = own_contents(state, row);
  if (!contents->text)
    contents->text = memset(take(state, sizeof(Rope)), 0, sizeof(Rope));
  return contents->text;
}
