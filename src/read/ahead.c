#include "read/ahead.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/limits.h"
#include "base/mem.h"

enum { BATCH_COUNT = 8, BATCH_ITEMS = 512, STACK_SIZE = 1 << 20 };

/* A batch that holds more bytes is waited for, so that large frames are in memory one at a time. */
#define HEAVY_BATCH (2 * MIB)

typedef struct {
  Item items[BATCH_ITEMS];
  uint32_t node_bytes[BATCH_ITEMS];
  size_t count;
  size_t weight;     /* bytes, roughly */
  Buf text;          /* what items of this batch or earlier ones point into, or else a spare */
  Arena arena;       /* for nodes, and whatever else had to be copied */
  ReadStatus status; /* of the call after the last item */
  ReadProgress progress;
} Batch;

struct Ahead {
  Items *items;
  pthread_t thread;
  Batch batches[BATCH_COUNT];
  Failure failure;

  /* The producer's. */
  Batch *filling;
  bool is_text_borrowed;
  bool is_unwanted;

  pthread_mutex_t lock;
  pthread_cond_t changed;
  uint64_t filled, released; /* batches, in all */
  bool is_stopping;

  /* The consumer's. */
  const Batch *reading;
  size_t taken;
};

ReadProgress progress_of(const Items *items) {
  const Decoder *decoder = &records_container(items->records)->window.decoder;
  return (ReadProgress){*records_facts(items->records), decoder->source.offset,
                        decoder->text_bytes};
}

static void recycle(Batch *batch) {
  if (batch->text.capacity > HEAVY_BATCH / 2)
    buf_free(&batch->text);
  arena_reset(&batch->arena);
  batch->count = batch->weight = 0;
}

static void publish(Ahead *ahead, ReadStatus status) {
  Batch *batch = ahead->filling;
  batch->status = status;
  batch->progress = progress_of(ahead->items);
  bool is_heavy = batch->weight > HEAVY_BATCH;

  pthread_mutex_lock(&ahead->lock);
  ahead->filled++;
  pthread_cond_signal(&ahead->changed);
  while (!ahead->is_stopping && ahead->filled - ahead->released >= (is_heavy ? 1 : BATCH_COUNT))
    pthread_cond_wait(&ahead->changed, &ahead->lock);
  ahead->is_unwanted = ahead->is_stopping;
  pthread_mutex_unlock(&ahead->lock);

  if (is_heavy)
    recycle(batch);
  ahead->filling = &ahead->batches[ahead->filled % BATCH_COUNT];
  recycle(ahead->filling);
}

/* The window is about to reuse its text, which the current batch therefore takes, and so ends. */
static void drop_text(void *context, Buf *text, size_t count) {
  Ahead *ahead = context;
  if (!ahead->is_text_borrowed) {
    buf_drop(text, count);
    return;
  }
  Batch *batch = ahead->filling;
  Buf spare = batch->text;
  spare.size = 0;
  buf_add(&spare, str_after(buf_str(text), count));
  batch->text = *text;
  batch->weight += text->capacity;
  *text = spare;
  ahead->is_text_borrowed = false;
  publish(ahead, READ_OK);
}

static size_t weight_of_nodes(const JsonNode *node) {
  return node ? node->span * sizeof *node : 0;
}

/* For a frame in the file's own text, which stays where it is until drop_text. */
static void copy_nodes(Item *item, Arena *arena) {
  const JsonNode *outer = item->record ? item->record : item->value;
  const JsonNode *copy = arena_copy(arena, outer, weight_of_nodes(outer));
  item->value = copy + (item->value - outer);
  item->record = item->record ? copy : NULL;
}

static void add(Ahead *ahead, const Item *item) {
  Batch *batch = ahead->filling;
  size_t node_bytes = weight_of_nodes(item->record ? item->record : item->value);
  batch->node_bytes[batch->count] = (uint32_t)node_bytes;
  Item *added = &batch->items[batch->count++];
  *added = *item;
  bool is_plain =
      item->kind == ITEM_FRAME && item->value_is_in_source && !item->flaw.kind && !item->map;
  batch->weight += node_bytes;
  if (!is_plain)
    batch->weight += item->source.size + item->size + weight_of_nodes(item->value);

  /* The last item of a heavy batch needs no copy: nothing moves until the batch is released. */
  if (batch->weight <= HEAVY_BATCH && is_plain) {
    copy_nodes(added, &batch->arena);
    ahead->is_text_borrowed = true;
  } else if (batch->weight <= HEAVY_BATCH) {
    *added = item_copy(item, &batch->arena);
  }
  if (batch->count == BATCH_ITEMS || batch->weight > HEAVY_BATCH)
    publish(ahead, READ_OK);
}

static void *produce(void *context) {
  Ahead *ahead = context;
  Item item;
  ReadStatus status = READ_OK;
  while (!ahead->is_unwanted &&
         (status = items_next(ahead->items, &item, &ahead->failure)) == READ_OK)
    add(ahead, &item);
  publish(ahead, status);
  return NULL;
}

static void discard(Ahead *ahead) {
  records_container(ahead->items->records)->window.drop_text = NULL;
  for (Batch *batch = ahead->batches; batch < ahead->batches + BATCH_COUNT; batch++) {
    buf_free(&batch->text);
    arena_free(&batch->arena);
  }
  failure_clear(&ahead->failure);
  pthread_cond_destroy(&ahead->changed);
  pthread_mutex_destroy(&ahead->lock);
  free(ahead);
}

Ahead *ahead_start(Items *items) {
  Ahead *ahead = MEM_NEW(Ahead);
  ahead->items = items;
  ahead->filling = ahead->batches;
  pthread_mutex_init(&ahead->lock, NULL);
  pthread_cond_init(&ahead->changed, NULL);
  Window *window = &records_container(items->records)->window;
  window->drop_text = drop_text;
  window->drop_context = ahead;

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_SIZE);
  int error = pthread_create(&ahead->thread, &attributes, produce, ahead);
  pthread_attr_destroy(&attributes);
  if (error == 0)
    return ahead;
  discard(ahead);
  return NULL;
}

static void take_next_batch(Ahead *ahead) {
  pthread_mutex_lock(&ahead->lock);
  ahead->released += ahead->reading != NULL;
  /* Waking the producer for each batch would cost more than it gains. */
  if (ahead->filled - ahead->released <= BATCH_COUNT / 2)
    pthread_cond_signal(&ahead->changed);
  while (ahead->filled == ahead->released)
    pthread_cond_wait(&ahead->changed, &ahead->lock);
  ahead->reading = &ahead->batches[ahead->released % BATCH_COUNT];
  pthread_mutex_unlock(&ahead->lock);
  ahead->taken = 0;
}

/* GCC drops a call that does nothing but prefetch, so these two must be inlined. */
static ALWAYS_INLINE void prefetch(const void *start, size_t size) {
  enum { CACHE_LINE = 64, MOST = 32 * CACHE_LINE };
  for (size_t offset = 0; offset < MIN_OF(size, (size_t)MOST); offset += CACHE_LINE)
    __builtin_prefetch((const char *)start + offset);
}

/* What the other thread wrote lies in the cache of another core, and waiting for it line by line
 * would cost as much as running the rules. An item must have arrived before its parts are known. */
static ALWAYS_INLINE void prefetch_after(const Batch *batch, size_t taken) {
  enum { PARTS_AHEAD = 1, ITEM_AHEAD = 4 };
  if (taken + ITEM_AHEAD < batch->count)
    prefetch(&batch->items[taken + ITEM_AHEAD], sizeof(Item));
  if (taken + PARTS_AHEAD >= batch->count)
    return;
  const Item *item = &batch->items[taken + PARTS_AHEAD];
  prefetch(item->source.data, item->source.size);
  prefetch(item->record ? item->record : item->value, batch->node_bytes[taken + PARTS_AHEAD]);
}

ReadStatus ahead_next(Ahead *ahead, Item *item, ReadProgress *progress, Failure *failure) {
  while (!ahead->reading || ahead->taken == ahead->reading->count) {
    if (ahead->reading && ahead->reading->status != READ_OK) {
      if (ahead->failure.message)
        fail(failure, "%s", ahead->failure.message);
      return ahead->reading->status;
    }
    take_next_batch(ahead);
    *progress = ahead->reading->progress;
  }
  *item = ahead->reading->items[ahead->taken++];
  prefetch_after(ahead->reading, ahead->taken);
  return READ_OK;
}

void ahead_stop(Ahead *ahead) {
  if (!ahead)
    return;
  pthread_mutex_lock(&ahead->lock);
  ahead->is_stopping = true;
  pthread_cond_signal(&ahead->changed);
  pthread_mutex_unlock(&ahead->lock);
  pthread_join(ahead->thread, NULL);
  discard(ahead);
}
