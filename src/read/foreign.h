/* The trace files of other recorders, mcpsnoop and mcp-cassette, as records of ours. */
#pragma once

#include "base/vec.h"
#include "wire/record.h"
#include "json/scan.h"

typedef enum { RECORDER_NONE, RECORDER_MCPSNOOP, RECORDER_MCP_CASSETTE } ForeignFormat;

/* Start with only `recorder` set. */
typedef struct {
  ForeignFormat recorder;
  VEC(Record) records; /* what the latest entry stands for: none, one or several */
  Buf scratch;
  bool is_redacted;
  int64_t first_time, last_seq;
  JsonDoc gap, unordered;
} Foreign;

/* Whose file starts with `node`. */
ForeignFormat foreign_recorder(const JsonNode *node);

/* Replaces `records`. `entry` has its node and its place. Returns the value that cannot be read,
 * with the cause in `scratch`, or NULL. */
const JsonNode *foreign_convert(Foreign *foreign, Record entry);

void foreign_free(Foreign *foreign);
