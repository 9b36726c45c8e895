/* The items that wait because the protocol of their connection, or of an earlier item's, is not
 * known yet. They leave in the order in which they came. A zeroed backlog is empty. */
#pragma once

#include "wire/item.h"

typedef struct Waiting {
  Item item;
  struct Waiting *next;
  struct Waiting *next_of_connection; /* for the caller to set */
  struct BacklogChunk *chunk;
  size_t bytes;
} Waiting;

typedef struct {
  Waiting *first, *last;
  size_t count;
  size_t bytes; /* roughly what the items take */
} Backlog;

/* The item is only borrowed, so that a huge one which need not wait is never copied. */
Waiting *backlog_push(Backlog *backlog, const Item *item);

/* Copies what the last item borrows, if the backlog is not empty. */
void backlog_keep_last(Backlog *backlog);

/* Frees the first item. */
void backlog_pop(Backlog *backlog);
