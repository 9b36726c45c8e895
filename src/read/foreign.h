/* The trace files of other recorders, mcpsnoop and mcp-cassette, as records of ours. Unlike a log's
 * entries, theirs stay whole, so that rules can read their other members as `record`. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "log/clock.h"
#include "read/snoop_http.h"
#include "wire/record.h"
#include "json/scan.h"

typedef enum { RECORDER_NONE, RECORDER_MCPSNOOP, RECORDER_MCP_CASSETTE } ForeignFormat;

#define SNOOP_LINE_OPENING "{\"session_id\":"

typedef enum { FOREIGN_GAP, FOREIGN_OVERLAP, FOREIGN_UNORDERED, FOREIGN_EVENT_COUNT } ForeignEvent;

/* Start with only `recorder` set. */
typedef struct {
  ForeignFormat recorder;
  RecordList records; /* what the latest entry stands for: none, one or several */
  Buf scratch;
  Buf conn; /* the first session in a file has no name */
  bool is_redacted;
  JsonDoc events[FOREIGN_EVENT_COUNT];

  /* mcpsnoop's. */
  LogClock clock;
  Map sessions;  /* SnoopSession, by id */
  Buf torn_conn; /* of the run that broke off in the middle of a line */
  SnoopHttp http;

  /* mcp-cassette's. */
  uint64_t headers;
  bool has_live_entries;
} Foreign;

/* Whose file starts with `node`. */
ForeignFormat foreign_recorder(const JsonNode *node);

/* Replaces `records`. `entry` has its node and its place. Returns the value that cannot be read,
 * with the cause in `scratch`, or NULL. */
const JsonNode *foreign_convert(Foreign *foreign, Record entry, bool follows_torn_line);

void foreign_free(Foreign *foreign);
