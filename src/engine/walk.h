/* Goes through a table's entries as they were when the walk began, while the table may change.
 * Nothing is copied until an entry that is still to come would change, so a loop that leaves early,
 * or that removes the entry in hand, costs only the steps that it takes. */
#pragma once

#include "engine/state.h"

typedef struct {
  Str key;
  Cell cell;
} WalkEntry;

typedef struct Walk {
  struct Walk *outer;
  const Row *table; /* NULL once the rest has been copied */
  const MapEntry *current;
  MapEntry *next;
  size_t left;
  WalkEntry *copies; /* the next one */
  Arena arena;
} Walk;

/* Walks nest, and end in the reverse order of their beginnings. */
void walk_begin(State *state, Walk *walk, const Row *table);
void walk_end(State *state, Walk *walk);

/* False at the end. The key lasts only until the table changes. */
bool walk_next(Walk *walk, WalkEntry *entry);

/* For state.c: `entry` of `table` is about to change or go. NULL stands for all of them. */
void walks_protect(Walk *innermost, const Row *table, const MapEntry *entry);
