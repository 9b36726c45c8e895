#include "base/map.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/mem.h"

static MapEntry **bucket_of(const Map *map, uint32_t hash) {
  return &map->buckets[hash & (map->bucket_count - 1)];
}

static void chain_in(Map *map, MapEntry *entry) {
  MapEntry **bucket = bucket_of(map, entry->hash);
  entry->chain = *bucket;
  *bucket = entry;
}

static uint32_t hash_of(Str key) {
  return (uint32_t)hash_bytes(key);
}

/* An entry gets its hash only when the map has buckets. */
static void grow(Map *map) {
  for (MapEntry *entry = map->buckets ? NULL : map->oldest; entry; entry = entry->newer)
    entry->hash = hash_of(map_key(entry));
  free(map->buckets);
  map->bucket_count = map->bucket_count ? 2 * map->bucket_count : 4 * MAP_LINEAR_MAX;
  map->buckets = mem_zeroed(map->bucket_count, sizeof(MapEntry *));
  for (MapEntry *entry = map->oldest; entry; entry = entry->newer)
    chain_in(map, entry);
}

MapEntry *map_find_by_hash(const Map *map, Str key) {
  /* Keys are looked up most often just after they were added. */
  if (str_equal(map_key(map->newest), key))
    return map->newest;
  uint32_t hash = hash_of(key);
  MapEntry *entry = *bucket_of(map, hash);
  while (entry && !(entry->hash == hash && str_equal(map_key(entry), key)))
    entry = entry->chain;
  return entry;
}

MapEntry *map_attach(Map *map, Str key, void *memory) {
  if (map->count >= MAX_OF(map->bucket_count, (uint32_t)MAP_LINEAR_MAX))
    grow(map);
  MapEntry *entry = memory;
  *entry = (MapEntry){map->newest, .key_size = (uint32_t)key.size};
  str_copy(entry->key, key);
  *(map->newest ? &map->newest->newer : &map->oldest) = entry;
  map->newest = entry;
  map->count++;
  if (map->buckets) {
    entry->hash = hash_of(key);
    chain_in(map, entry);
  }
  return entry;
}

void map_detach(Map *map, MapEntry *entry) {
  if (map->buckets) {
    MapEntry **link = bucket_of(map, entry->hash);
    while (*link != entry)
      link = &(*link)->chain;
    *link = entry->chain;
  }
  *(entry->older ? &entry->older->newer : &map->oldest) = entry->newer;
  *(entry->newer ? &entry->newer->older : &map->newest) = entry->older;
  map->count--;
}

MapEntry *map_obtain(Map *map, Str key, size_t block_size) {
  MapEntry *entry = map_find(map, key);
  if (entry)
    return entry;
  entry = map_attach(map, key, mem_alloc(map_entry_size(key.size, block_size)));
  memset(map_block(entry), 0, block_size);
  return entry;
}

void map_remove(Map *map, MapEntry *entry) {
  map_detach(map, entry);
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
