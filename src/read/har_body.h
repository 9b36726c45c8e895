/* The body of a request or a response in an HTTP Archive, as records. */
#pragma once

#include "read/made_record.h"
#include "wire/sse.h"

/* A zeroed one is ready for har_body_open. */
typedef struct {
  Buf bytes;
  Str rest; /* of those: what has not been given */
  bool is_event_stream;
  bool is_short; /* the archive lacks the body, or its end */
  SseSplitter splitter;
  JsonDoc doc;

  /* How far the archive's string has been followed, to place what is in it. */
  Str raw;       /* what is left of it; empty when the body is in base64 */
  size_t offset; /* in `bytes`, of the same point */
  Location location;
} HarBody;

/* `holder` is the entry's `postData` or `content`, and `at` the location of its `text`. `size` is
 * how many bytes were sent, as far as is known. False when base64 is broken. */
bool har_body_open(HarBody *body, const JsonNode *holder, Location at, int64_t size,
                   bool is_event_stream);

/* Appends the members for the whole body, for its next event, or for the `omitted` event that
 * stands for what is missing. False when nothing is left. */
bool har_body_add_next(HarBody *body, MadeRecord *made);

/* Appends the member for an event's data that the archive has in a string of its own, at `at`. */
void har_body_add_string(HarBody *body, MadeRecord *made, const JsonNode *string, Location at);

void har_body_free(HarBody *body);
