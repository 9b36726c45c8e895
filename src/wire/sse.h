/* Cuts a text/event-stream into its events, as the HTML standard does in "Interpreting an event
 * stream". The bytes may come in pieces of any size. */
#pragma once

#include "base/buf.h"

typedef enum { SSE_DATA, SSE_ID, SSE_EVENT, SSE_RETRY, SSE_FIELDS } SseField;

/* A zeroed one is ready. */
typedef struct {
  /* What the event in hand has given so far. Data goes here as it comes, so a caller may take a
   * long event in parts, by emptying values[SSE_DATA] between calls. */
  Buf values[SSE_FIELDS];
  bool has[SSE_FIELDS];
  uint64_t data_offset; /* in the stream, of the event's first data */

  uint64_t offset;
  enum { SSE_IN_NAME, SSE_AFTER_COLON, SSE_IN_VALUE } phase;
  SseField field; /* of the line in hand; SSE_FIELDS for a comment or an unknown one */
  char name[12];  /* its start, which is enough to tell the fields apart */
  size_t name_size;
  bool is_after_cr, is_whole;
} SseSplitter;

/* Takes from `bytes` up to the end of the next event that has a field, and says whether there was
 * one. Its values last until the next call. */
bool sse_take(SseSplitter *splitter, Str *bytes);

/* Appends the JSON object that a trace has as that event's `sse`. */
void sse_add_fields(Buf *out, const SseSplitter *splitter);

void sse_free(SseSplitter *splitter);
