#include "engine/backlog.h"

#include <stdlib.h>

#include "base/mem.h"

enum { CHUNK_BYTES = 256 * 1024 };

/* With many connections the backlog may never be empty, so its memory is given back in parts. */
typedef struct BacklogChunk {
  Arena arena;
  size_t users;
} BacklogChunk;

static size_t node_bytes(const JsonNode *node) {
  return node ? node->span * sizeof *node : 0;
}

Waiting *backlog_push(Backlog *backlog, const Item *item) {
  Waiting *last = backlog->last;
  BacklogChunk *chunk =
      last && last->chunk->arena.held < CHUNK_BYTES ? last->chunk : MEM_NEW(BacklogChunk);
  chunk->users++;
  Waiting *waiting = arena_alloc(&chunk->arena, sizeof *waiting);
  *waiting = (Waiting){.item = *item,
                       .chunk = chunk,
                       .bytes = sizeof *waiting + item->source.size + item->text.size +
                                node_bytes(item->value)};
  *(last ? &last->next : &backlog->first) = waiting;
  backlog->count++;
  backlog->bytes += waiting->bytes;
  return backlog->last = waiting;
}

void backlog_keep_last(Backlog *backlog) {
  Waiting *last = backlog->last;
  if (last)
    last->item = item_copy(&last->item, &last->chunk->arena);
}

void backlog_pop(Backlog *backlog) {
  BacklogChunk *chunk = backlog->first->chunk;
  backlog->count--;
  backlog->bytes -= backlog->first->bytes;
  backlog->first = backlog->first->next;
  if (!backlog->first)
    backlog->last = NULL;
  if (--chunk->users == 0) {
    arena_free(&chunk->arena);
    free(chunk);
  }
}
