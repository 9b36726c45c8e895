/* What packs remember. State owns copies of its values. What it lets go of is freed only between
 * frames, so a value that was read from it stays good for the rest of the frame. */
#pragma once

#include "base/map.h"
#include "base/pool.h"
#include "base/rope.h"
#include "base/vec.h"
#include "engine/finding.h"
#include "engine/schema_store.h"
#include "lang/value.h"

/* A variable or an entry. Empty when the value is absent. */
typedef struct {
  Value value;
  Location location; /* of the frame that last wrote it */
} Cell;

/* Where a row keeps each field. Rows that were given the same fields in the same order share one,
 * so reading a field takes no search. */
typedef struct FieldOrder {
  struct FieldOrder *first_child, *next_sibling; /* a child has one field more */
  uint32_t last_slot;
  uint32_t count;
  uint32_t positions[]; /* by a field's slot: 1 + the index of its value, or 0 */
} FieldOrder;

/* NULL while no row has gone on that way. */
static inline FieldOrder *order_with(const FieldOrder *order, uint32_t slot) {
  FieldOrder *child = order->first_child;
  while (child && child->last_slot != slot)
    child = child->next_sibling;
  return child;
}

/* What only some rows have. The others share an empty one. */
typedef struct {
  Map entries; /* an encoded key, to a Cell */
  Rope *text;  /* NULL unless the row is a text: see texts.h */
} RowContents;

/* A row and a table are one thing: it has fields, entries or both. Its memory is reused but never
 * freed, and the generation tells a reference that the row it meant is gone.
 *
 * Most rows, such as an open request, get all their fields from the frame that made them. Only once
 * another frame writes one does each field get a location of its own, after the last value. */
typedef struct Row {
  uint32_t generation;
  uint32_t room : 31; /* for fields */
  uint32_t has_locations : 1;
  FieldOrder *order;
  union {
    Value *fields;
    struct Row *next_spare;
  };
  RowContents *contents;
  Location made;
} Row;

typedef struct {
  void *block;
  size_t size;
} Garbage;

typedef struct {
  size_t bytes; /* roughly what is held, for LIMIT_STATE_BYTES */
  Pool pool;
  Arena rows; /* and their orders */
  FieldOrder *no_fields;
  RowContents *no_contents;
  size_t order_size;
  Row *spare_rows;
  VEC(Row *) dying_rows;
  VEC(Garbage) garbage;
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

/* `room` is how many fields it is likely to get. */
Value state_new_row(State *state, const Location *made, size_t room);

/* Lets go of a value that came from one of those. */
void state_release(State *state, Value value);

/* Puts an owned value in a place of state, instead of what it held. An owner that is given its own
 * row keeps it. */
static ALWAYS_INLINE void state_put(State *state, Value *place, Value owned) {
  Value old = *place;
  if (old.is_owned && old.kind == VALUE_ROW && owned.kind == VALUE_ROW && old.row == owned.row &&
      old.size == owned.size)
    return;
  *place = owned;
  if (old.is_owned)
    state_release(state, old);
}

/* NULL when the row has never had that field. It moves when the row is next written. */
static inline Value *row_field(const Row *row, uint32_t slot) {
  uint32_t position = row->order->positions[slot];
  return position ? &row->fields[position - 1] : NULL;
}

/* NULL when the row has no location for each field. */
static inline Location *row_locations(const Row *row) {
  return row->has_locations ? (Location *)(row->fields + row->room) : NULL;
}

/* Of the frame that last wrote the field; no place when none has. */
Location row_field_location(const Row *row, uint32_t slot);

static inline Map *row_entries(const Row *row) {
  return &row->contents->entries;
}

/* The next four give the place for a value that the frame at `location` is about to write. The
 * first two are the parts of the third: one gives NULL where the row needs more room, or a new
 * order. */

static ALWAYS_INLINE Value *row_write_in_place(Row *row, uint32_t slot, const Location *location) {
  if (!row->has_locations && memcmp(location, &row->made, sizeof *location) != 0)
    return NULL;
  uint32_t position = row->order->positions[slot];
  if (!position) {
    FieldOrder *longer = row->order->count < row->room ? order_with(row->order, slot) : NULL;
    if (!longer)
      return NULL;
    row->order = longer;
    position = longer->count;
    row->fields[position - 1] = ABSENT;
  }
  if (row->has_locations)
    row_locations(row)[position - 1] = *location;
  return &row->fields[position - 1];
}

Value *state_make_field(State *state, Row *row, uint32_t slot, const Location *location);

static inline Value *state_write_field(State *state, Row *row, uint32_t slot,
                                       const Location *location) {
  Value *place = row_write_in_place(row, slot, location);
  return place ? place : state_make_field(state, row, slot, location);
}

Value *state_write_entry(State *state, Row *row, Str key, const Location *location);

Rope *state_write_text(State *state, Row *row);

/* `entry` may be NULL. */
void state_remove_entry(State *state, Row *row, MapEntry *entry);

/* Adds to a string that state owns. Room is kept, so that building one up takes linear time. */
void state_append(State *state, Value *string, Str text);

/* Replaces `count` items from `start`, which must exist, with owned ones. A place that holds no
 * list is taken to hold an empty one. */
void state_splice(State *state, Value *list, size_t start, size_t count, const Value *owned,
                  size_t owned_count);

/* A local name or a loop holds on to this list, so the next splice must work on a copy. */
void state_lend(Value list);

/* Frees what was let go of. */
void state_sweep(State *state);

/* The caller has released every value first. */
void state_free(State *state);
