/* One record of any container, in the terms of our trace format. */
#pragma once

#include "base/vec.h"
#include "wire/item.h"

#define OVER_FRAME_LIMIT "over the frame limit of 256 MiB"
#define OVER_NESTING_LIMIT "over the nesting limit of 1,024 levels"

typedef enum {
  RECORD_HEADER, /* {"magitap":1,...} */
  RECORD_FRAME,  /* `frame`; a bare frame has no side */
  RECORD_BYTES,  /* `bytes`, decoded from text or base64. All that stderr says is of this kind */
  RECORD_EVENT,  /* of any name, known or not */
  RECORD_TITLE,  /* `bytes` are lines of the file around the JSON, which were skipped */
} RecordKind;

/* Everything that a record points to is borrowed from whoever produced it. */
typedef struct {
  RecordKind kind;
  EventKind event;
  Side side;
  Str conn;             /* the name of its connection; empty when it names none */
  bool is_conn_escaped; /* `conn` is as a JSON string spells it */
  bool is_child;        /* `conn` is from the member "child": see Item.is_child */
  Framing framing;      /* of a frame; FRAMING_AUTO for a bare one */
  int64_t time;         /* microseconds, or NO_TIME */
  const JsonNode *node; /* the whole record. NULL for a title, and a bare frame with no wrapper */
  bool is_foreign;      /* `node` is another recorder's, so its members are not those of format 1 */
  const JsonNode *frame;
  bool is_pretty; /* the frame spans lines of the file, and stands for its compact form */
  Str bytes;
  Str source; /* the file's text of the record */
  Location start;
  const SourceMap *map; /* see Item.map */
  Str placeholder;      /* the text that stands in `frame` for values that were hidden, or empty */

  /* For a record of an HTTP exchange; read/http_router.h sets these. */
  HttpPlace http;
  bool is_decoded;     /* `frame` is not in `source`, but was scanned from its text or base64 */
  bool hides_messages; /* it is an EVENT_OMITTED for a body that would have had some */
  bool mixes_sessions; /* it is an EVENT_RESPONSE that gives the id of another session */

  /* What the scanner noticed anywhere in `source`, or NULL. */
  const JsonNode *repeated;
  const char *bad_utf8;
} Record;

typedef VEC(Record) RecordList;

/* As format 1 has it. */
const char *event_name(EventKind event);

/* Appends the bytes that the record stands for, framing included: none unless it is a
 * RECORD_FRAME or RECORD_BYTES. */
void record_add_wire(Buf *out, const Record *record);

/* Whether an input that starts with `node` holds records, rather than bare frames that happen to
 * have members of the same names. */
bool record_is_likely(const JsonNode *node);

/* Whether `node` has a direction, a frame and nothing that a record would not have. */
bool record_is_certain(const JsonNode *node);

/* The frame in {"frame":...,"expect":[...]}, or NULL when `node` is something else. */
const JsonNode *record_unwrap(const JsonNode *node);

/* Fills in what `record->node` says, decoding any bytes into `scratch`. Returns the value that
 * makes it no record, with the cause in `scratch`, or NULL. A frame with no direction gets no side.
 */
const JsonNode *record_parse(Record *record, Buf *scratch);
