#include "base/map.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/mem.h"

/* Up to this many entries, comparing each key is quicker than hashing one. */
enum { LINEAR_SEARCH_MAX = 4 };

static MapEntry **bucket_of(const Map *map, uint32_t hash) {
  return &map->buckets[hash & (map->bucket_count - 1)];
}

static void chain_in(Map *map, MapEntry *entry) {
  MapEntry **bucket = bucket_of(map, entry->hash);
  entry->chain = *bucket;
  *bucket = entry;
}

static void grow(Map *map) {
  free(map->buckets);
  map->bucket_count = map->bucket_count ? 2 * map->bucket_count : 4 * LINEAR_SEARCH_MAX;
  map->buckets = mem_zeroed(map->bucket_count, sizeof(MapEntry *));
  for (MapEntry *entry = map->oldest; entry; entry = entry->newer)
    chain_in(map, entry);
}

MapEntry *map_find(const Map *map, Str key) {
  if (map->count <= LINEAR_SEARCH_MAX) {
    MapEntry *entry = map->newest;
    while (entry && !str_equal(map_key(entry), key))
      entry = entry->older;
    return entry;
  }
  /* Keys are looked up most often just after they were added. */
  if (str_equal(map_key(map->newest), key))
    return map->newest;
  uint32_t hash = (uint32_t)hash_bytes(key);
  MapEntry *entry = *bucket_of(map, hash);
  while (entry && !(entry->hash == hash && str_equal(map_key(entry), key)))
    entry = entry->chain;
  return entry;
}

MapEntry *map_obtain(Map *map, Str key, size_t block_size) {
  MapEntry *entry = map_find(map, key);
  if (entry)
    return entry;

  entry = mem_alloc(sizeof *entry + ((key.size + 7) & ~(size_t)7) + block_size);
  entry->older = map->newest;
  entry->newer = NULL;
  entry->hash = (uint32_t)hash_bytes(key);
  entry->key_size = (uint32_t)key.size;
  if (key.size)
    memcpy(entry->key, key.data, key.size);
  memset(map_block(entry), 0, block_size);

  *(map->newest ? &map->newest->newer : &map->oldest) = entry;
  map->newest = entry;
  map->count++;
  if (map->count > LINEAR_SEARCH_MAX && map->count > map->bucket_count)
    grow(map);
  else if (map->buckets)
    chain_in(map, entry);
  return entry;
}

void map_remove(Map *map, MapEntry *entry) {
  if (map->buckets) {
    MapEntry **link = bucket_of(map, entry->hash);
    while (*link != entry)
      link = &(*link)->chain;
    *link = entry->chain;
  }
  *(entry->older ? &entry->older->newer : &map->oldest) = entry->newer;
  *(entry->newer ? &entry->newer->older : &map->newest) = entry->older;
  map->count--;
  free(entry);
}

void map_free(Map *map) {
  for (MapEntry *entry = map->oldest, *newer; entry; entry = newer) {
    newer = entry->newer;
    free(entry);
  }
  free(map->buckets);
  *map = (Map){0};
}
