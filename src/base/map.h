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

/* Up to this many entries, comparing each key is quicker than hashing one. */
enum { MAP_LINEAR_MAX = 4 };

static inline Str map_key(const MapEntry *entry) {
  return (Str){entry->key, entry->key_size};
}

MapEntry *map_find_by_hash(const Map *map, Str key);

/* NULL when the key is not there. */
static inline MapEntry *map_find(const Map *map, Str key) {
  if (map->count > MAP_LINEAR_MAX)
    return map_find_by_hash(map, key);
  MapEntry *entry = map->newest;
  while (entry && !str_equal(map_key(entry), key))
    entry = entry->older;
  return entry;
}

/* The key's entry, which is added with `block_size` zeroed bytes when it is not there. */
MapEntry *map_obtain(Map *map, Str key, size_t block_size) __attribute__((returns_nonnull));

void map_remove(Map *map, MapEntry *entry);
void map_free(Map *map);

/* For a caller that provides the entries' memory. In place of map_free it frees `buckets`. */

static inline size_t map_entry_size(size_t key_size, size_t block_size) {
  return sizeof(MapEntry) + ((key_size + 7) & ~(size_t)7) + block_size;
}

/* The key must not be there. The block is left as it is. */
MapEntry *map_attach(Map *map, Str key, void *memory) __attribute__((returns_nonnull));
void map_detach(Map *map, MapEntry *entry);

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
