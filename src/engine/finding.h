/* A broken rule, with its evidence. Its texts have secrets masked, but are otherwise as the trace
 * had them: each report makes them safe for where it goes. */
#pragma once

#include "lang/rule.h"
#include "wire/item.h"

typedef struct {
  Location location;
  Str message;
  const char *path; /* NULL, unless it lies in another input than the finding */
} Related;

/* The part of the finding's line around the value at fault. */
typedef struct {
  Str text;           /* empty when the finding is at a frame that has gone by */
  size_t start, size; /* of the value within `text`, in bytes */
} Excerpt;

typedef struct {
  const Rule *rule;
  Severity severity;
  Side side; /* the one at fault, or SIDE_NONE */
  Location location;
  Str conn;            /* the name of the connection at `location`; empty when it has none */
  uint32_t end_column; /* just after the value, or after as much of it as its first line holds */
  Str pointer;         /* RFC 6901, within the frame; `data` is NULL when there is none */
  Str label;           /* the pack's label for the frame; may be empty */
  Str message;
  Excerpt excerpt;
  const Related *related;
  size_t related_count;
  uint64_t item;   /* the number, from 1, of its connection's latest item when it was raised */
  uint64_t serial; /* rises in the order in which findings were raised */
} Finding;
