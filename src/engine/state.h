/* What packs remember. State owns copies of its values. What it lets go of is freed only between
 * frames, so a value that was read from it stays good for the rest of the frame. */
#pragma once

#include "base/map.h"
#include "base/rope.h"
#include "base/vec.h"
#include "engine/finding.h"
#include "engine/schema_store.h"
#include "lang/value.h"

/* A variable, a field or an entry. Empty when the value is absent. */
typedef struct {
  Value value;
  Location location; /* of the frame that last wrote it */
} Cell;

/* Where a row keeps each field. Rows that were given the same fields in the same order share one,
 * so reading a field takes no search. */
typedef struct FieldOrder {
  struct FieldOrder *parent, *first_child, *next_sibling; /* a child has one field more */
  uint32_t last_name;
  uint32_t count;
  uint32_t usual_count; /* how many fields the first row that came this way went on to have */
  uint32_t positions[]; /* by a field's slot: 1 + the index of its cell, or 0 */
} FieldOrder;

/* A row and a table are one thing: it has fields, entries or both. Its memory is reused but never
 * freed, and the generation tells a reference that the row it meant is gone. */
typedef struct Row {
  uint32_t generation;
  FieldOrder *layout;
  Cell *fields;
  Map entries; /* an encoded key, to a Cell */
  Rope *text;  /* NULL unless the row is a text: see texts.h */
  Location made;
} Row;

typedef struct {
  size_t bytes; /* roughly what is held, for LIMIT_STATE_BYTES */
  Arena rows;   /* and layouts */
  FieldOrder *no_fields;
  size_t layout_size;
  VEC(Row *) spare_rows;
  VEC(Row *) dying_rows;
  VEC(void *) garbage;
  SchemaStore schemas;
  struct Walk *walks;          /* the innermost one: see walk.h */
  bool has_dropped_large_json; /* for indexes.c to notice and reset */
} State;

/* `field_count` is the number of field slots. */
void state_init(State *state, size_t field_count);

static inline bool state_has_row(Value row) {
  return row.row->generation == row.size;
}

/* Absent in place of a row that is gone. */
static inline Value state_live(const Value *value) {
  static const Value absent;
  return *(value->kind == VALUE_ROW && !state_has_row(*value) ? &absent : value);
}

/* Each gives a value for state to own. A kept row is only a reference. */
Value state_keep_copy(State *state, Value value);
static inline Value state_keep(State *state, Value value) {
  if (value.kind > VALUE_REAL)
    return state_keep_copy(state, value);
  return (Value){.kind = value.kind, .integer = value.integer};
}

Value state_new_row(State *state, Location made);

/* Lets go of a value that came from one of those. */
void state_release(State *state, Value value);

/* Puts an owned value in the cell, in place of what it held. */
static inline void state_put(State *state, Cell *cell, Value owned, Location location) {
  Value old = cell->value;
  *cell = (Cell){owned, location};
  if (old.is_owned)
    state_release(state, old);
}

/* A cell moves when another field is added to its row. */
static inline Cell *row_field(const Row *row, uint32_t name) {
  uint32_t position = row->layout->positions[name];
  return position ? &row->fields[position - 1] : NULL;
}

Cell *state_obtain_field(State *state, Row *row, uint32_t name);
Cell *state_obtain_entry(State *state, Row *row, Str key);
Rope *state_obtain_text(State *state, Row *row);

/* `entry` may be NULL. */
void state_remove_entry(State *state, Row *row, MapEntry *entry);

/* Adds to the string that the cell owns. Room is kept, so that building one up takes linear time.
 */
void state_append(State *state, Cell *cell, Str text);

/* Replaces `count` items from `start`, which must exist, with owned ones. A cell that holds no list
 * is taken to hold an empty one. */
void state_splice(State *state, Cell *cell, size_t start, size_t count, const Value *owned,
                  size_t owned_count);

/* A local name or a loop holds on to this list, so the next splice must work on a copy. */
void state_lend(Value list);

/* Frees what was let go of. */
void state_sweep(State *state);

/* The caller has released every value first. */
void state_free(State *state);
