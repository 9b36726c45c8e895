/* Pulls records from an input through an assembler, and leaves out unwanted connections. */
#pragma once

#include "read/container.h"
#include "read/records.h"

/* Start with `records`, `assembler.giving` and `wanted` set, and the rest zeroed. */
typedef struct {
  Records *records;
  Assembler assembler;
  const char *wanted; /* see ReaderOptions.connection */
  Record record;
  bool has_wanted, is_at_end;
  Buf others; /* the names of the first few other connections, for a message */
  uint32_t last_other;
} Items;

/* As reader_next. */
ReadStatus items_next(Items *items, Item *item, Failure *failure);

/* Closes the records too. */
void items_close(Items *items);
