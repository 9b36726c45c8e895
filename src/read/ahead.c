#include "read/ahead.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/limits.h"
#include "base/mem.h"

/* Batches are small, since each page of them costs a fault and they should stay in the cache. */
enum { BATCH_COUNT = 8, BATCH_BYTES = 128 * 1024, STACK_SIZE = 1 << 20, CACHE_LINE = 64 };

/* A batch ends once it holds this many bytes, which leaves room for a usual last item. */
#define FULL_BATCH (BATCH_BYTES - BATCH_BYTES / 8)

/* A batch that holds more bytes is waited for, so that large frames are in memory one at a time. */
#define HEAVY_BATCH (2 * MIB)

/* An item's nodes follow it in the arena. So the consumer reads a batch from its start to its end,
 * which lets the processor fetch it from the other core's cache ahead of time. */
typedef struct BatchEntry {
  struct BatchEntry *next;
  Item item;
} BatchEntry;

typedef struct {
  BatchEntry *first;
  size_t weight;     /* bytes, roughly */
  Buf text;          /* what items of this batch or earlier ones point into, or else a spare */
  Arena arena;       /* for entries, nodes, and whatever else had to be copied */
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
  BatchEntry **link; /* for the next entry */
  bool is_text_borrowed;
  bool is_unwanted;

  pthread_mutex_t lock;
  pthread_cond_t changed;
  uint64_t filled, released; /* batches, in all */
  bool is_stopping;

  /* The consumer's. */
  char gap[CACHE_LINE]; /* or each item would move a line between the two threads */
  const Batch *reading;
  const BatchEntry *unread;
};

ReadProgress progress_of(const Items *items) {
  const Decoder *decoder = &records_container(items->records)->window.decoder;
  return (ReadProgress){*records_facts(items->records), decoder->source.offset,
                        decoder->text_bytes};
}

static void recycle(Batch *batch) {
  if (batch->text.capacity > HEAVY_BATCH / 2)
    buf_free(&batch->text);
  if (batch->arena.held != BATCH_BYTES) {
    arena_free(&batch->arena);
    arena_alloc(&batch->arena, BATCH_BYTES);
  }
  arena_reset(&batch->arena);
  batch->first = NULL;
  batch->weight = 0;
}

static void start_batch(Ahead *ahead) {
  ahead->filling = &ahead->batches[ahead->filled % BATCH_COUNT];
  recycle(ahead->filling);
  ahead->link = &ahead->filling->first;
}

static void publish(Ahead *ahead, ReadStatus status) {
  Batch *batch = ahead->filling;
  batch->status = status;
  batch->progress = progress_of(ahead->items);
  bool is_heavy = batch->weight > HEAVY_BATCH;

  pthread_mutex_lock(&ahead->lock);
  ahead->filled++;
  /* Either thread is woken only for several batches: for each one, that would cost too much. */
  if (ahead->filled - ahead->released >= BATCH_COUNT / 2 || is_heavy || status != READ_OK)
    pthread_cond_signal(&ahead->changed);
  while (!ahead->is_stopping && ahead->filled - ahead->released >= (is_heavy ? 1 : BATCH_COUNT))
    pthread_cond_wait(&ahead->changed, &ahead->lock);
  ahead->is_unwanted = ahead->is_stopping;
  pthread_mutex_unlock(&ahead->lock);

  if (is_heavy)
    recycle(batch);
  start_batch(ahead);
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
  BatchEntry *entry = arena_alloc(&batch->arena, sizeof *entry);
  entry->next = NULL;
  entry->item = *item;
  *ahead->link = entry;
  ahead->link = &entry->next;
  bool is_plain =
      item->kind == ITEM_FRAME && item->value_is_in_source && !item->flaw.kind && !item->map;
  batch->weight += sizeof *entry + node_bytes;
  if (!is_plain)
    batch->weight += item->source.size + item->size + weight_of_nodes(item->value);

  /* The last item of a heavy batch needs no copy: nothing moves until the batch is released. */
  if (batch->weight <= HEAVY_BATCH && is_plain) {
    copy_nodes(&entry->item, &batch->arena);
    ahead->is_text_borrowed = true;
  } else if (batch->weight <= HEAVY_BATCH) {
    entry->item = item_copy(item, &batch->arena);
  }
  if (batch->weight > FULL_BATCH)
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
  start_batch(ahead);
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
  if (ahead->filled - ahead->released <= BATCH_COUNT / 2)
    pthread_cond_signal(&ahead->changed);
  while (ahead->filled == ahead->released)
    pthread_cond_wait(&ahead->changed, &ahead->lock);
  ahead->reading = &ahead->batches[ahead->released % BATCH_COUNT];
  pthread_mutex_unlock(&ahead->lock);
  ahead->unread = ahead->reading->first;
}

ReadStatus ahead_next(Ahead *ahead, Item *item, ReadProgress *progress, Failure *failure) {
  while (!ahead->unread) {
    if (ahead->reading && ahead->reading->status != READ_OK) {
      if (ahead->failure.message)
        fail(failure, "%s", ahead->failure.message);
      return ahead->reading->status;
    }
    take_next_batch(ahead);
    *progress = ahead->reading->progress;
  }
  *item = ahead->unread->item;
  ahead->unread = ahead->unread->next;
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
