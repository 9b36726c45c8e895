/* The rows of one input's diagram, put aside until its findings are known. All but the newest wait
 * in a compressed temporary file, so memory does not grow with the input. */
#pragma once

#include "base/failure.h"
#include "wire/item.h"

/* A frame, an event, some noise, or one line of stderr. */
typedef struct {
  ItemKind kind;
  Side side;
  uint64_t frame;
  int64_t time;
  Location start; /* with the row's connection */
  size_t size;    /* as sent */
  Str text;       /* compact JSON for a frame or an event */
} PageRow;

typedef struct {
  uint64_t rows;
  uint64_t bytes;
  uint64_t clipped_bytes; /* with no row counted for more than LIMIT_HTML_CLIPPED_BYTES */
} SpoolSize;

/* Starts zeroed. After a failure it drops all further rows. */
typedef struct {
  SpoolSize size;
  Failure failure;
  Buf newest;
  uint64_t blocks; /* in the file */
  bool has_file;
  int file;
} Spool;

/* Ordinals count the rows from 0. A row lasts only for the call that is given it. */
typedef void (*RowVisitor)(void *context, const PageRow *row, uint64_t ordinal);

void spool_add(Spool *spool, const PageRow *row);

/* Any number of times, once all rows are added. */
void spool_read(Spool *spool, RowVisitor visit, void *context);

void spool_free(Spool *spool);
