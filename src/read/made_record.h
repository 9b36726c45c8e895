/* A record of our format that is written here, for an entry of another tool's file. It has a map
 * (see SourceMap), so that findings point into that file. */
#pragma once

#include "base/vec.h"
#include "wire/record.h"
#include "json/scan.h"

/* A zeroed one is ready, and can be used again and again. */
typedef struct {
  Buf text; /* the caller appends members here, each with a comma before it */
  VEC(SourcePart) parts;
  SourceMap map;
  JsonDoc doc;
  Buf bytes;
} MadeRecord;

/* Opens the record with `exchange`, and `t` unless that is NO_TIME. */
void made_begin(MadeRecord *made, uint32_t exchange, int64_t time, Location start);

/* Says where the text that is appended next stands in the file. */
void made_mark(MadeRecord *made, Location start, bool is_copied);

/* Closes the record, which lasts until the next begins. False when it is over a limit, which
 * `doc.problem` names. */
bool made_end(MadeRecord *made, Record *record);

void made_free(MadeRecord *made);
