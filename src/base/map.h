/* A hash map from bytes to a block of the caller's, which iterates in order of insertion. A zeroed
 * map is empty. Keys are copied, and a block stays where it is until its entry is removed. */
#pragma once

#include <stdint.h>

#include "base/str.h"

typedef struct MapEntry {
  struct MapEntry *older, *newer;
  struct MapEntry *chain;
  uint32_t hash;
  uint32_t key_size;
  char key[]; /* followed by the block, at the next multiple of 8 */
} MapEntry;

typedef struct {
  MapEntry **buckets;
  MapEntry *oldest, *newest;
  uint32_t count, bucket_count;
} Map;

/* NULL when the key is not there. */
MapEntry *map_find(const Map *map, Str key);

/* The key's entry, which is added with `block_size` zeroed bytes when it is not there. */
MapEntry *map_obtain(Map *map, Str key, size_t block_size) __attribute__((returns_nonnull));

void map_remove(Map *map, MapEntry *entry);
void map_free(Map *map);

static inline Str map_key(const MapEntry *entry) {
  return (Str){entry->key, entry->key_size};
}

static inline void *map_block(MapEntry *entry) {
  return entry->key + ((entry->key_size + 7) & ~(size_t)7);
}

/* The key's block, or NULL. */
static inline void *map_get(const Map *map, Str key) {
  MapEntry *entry = map_find(map, key);
  return entry ? map_block(entry) : NULL;
}

/* The key's block, zeroed when it is new. */
#define MAP_PUT(map, key, Type) ((Type *)map_block(map_obtain(map, key, sizeof(Type))))
