#include "engine/walk.h"

void walk_begin(State *state, Walk *walk, const Row *table) {
  const Map *entries = row_entries(table);
  *walk = (Walk){state->walks, table, .next = entries->oldest, .left = entries->count};
  state->walks = walk;
}

void walk_end(State *state, Walk *walk) {
  state->walks = walk->outer;
  arena_free(&walk->arena);
}

static WalkEntry take_entry(Walk *walk) {
  WalkEntry entry = {map_key(walk->next), *(Cell *)map_block(walk->next)};
  if (entry.cell.value.kind == VALUE_LIST)
    state_lend(entry.cell.value);
  walk->current = walk->next;
  walk->next = walk->next->newer;
  return entry;
}

bool walk_next(Walk *walk, WalkEntry *entry) {
  if (walk->left == 0)
    return false;
  walk->left--;
  *entry = walk->table ? take_entry(walk) : *walk->copies++;
  return true;
}

/* The values need no copies: state frees what it lets go of only between frames. */
static void copy_rest(Walk *walk) {
  walk->copies = arena_alloc(&walk->arena, walk->left * sizeof(WalkEntry));
  for (size_t i = 0; i < walk->left; i++) {
    walk->copies[i] = take_entry(walk);
    walk->copies[i].key = arena_str(&walk->arena, walk->copies[i].key);
  }
  walk->table = NULL;
}

void walks_protect(Walk *innermost, const Row *table, const MapEntry *entry) {
  for (Walk *walk = innermost; walk; walk = walk->outer)
    if (walk->table == table && (!entry || entry != walk->current))
      copy_rest(walk);
}
