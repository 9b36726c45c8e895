/* Takes the JSON values of an input one at a time: those that follow one another, or the elements
 * of its array or of its fixture's `frames`. It knows nothing of what they mean. */
#pragma once

#include "read/window.h"

typedef enum {
  FILE_SEQUENCE,
  FILE_SINGLE, /* a sequence that is known to have one value */
  FILE_ARRAY,
  FILE_FIXTURE,
} FileShape;

typedef enum { STAGE_TITLE, STAGE_OPENING, STAGE_VALUES, STAGE_AFTER_FENCE, STAGE_DONE } Stage;

/* Start with only `window` set. */
typedef struct Container {
  Window window;
  JsonDoc doc; /* of the latest value */
  FileShape shape;
  Stage stage;
  uint64_t count;     /* of values so far */
  bool is_fenced;     /* in a Markdown code block */
  bool is_prose;      /* JSON that proves broken here is taken for part of some other text */
  bool opens_plainly; /* unless it is the first value, and opens a line as JSON does */
  bool has_version;
  bool has_multiline_value;
  bool is_cut;
  /* When set, how each line starts in a file that several runs append to. A line that was never
   * finished is then skipped up to where the next run went on. */
  Str line_opening;
  bool follows_torn_line; /* that is so for the latest value */
} Container;

typedef struct {
  const JsonNode *node; /* NULL for lines of text around the JSON */
  Str source;
  Location start;
} ContainerValue;

/* The value lasts until the next call. */
ReadStatus container_next(Container *container, ContainerValue *value, Failure *failure);

/* Refuses the input for what is at `position`, or for zstd damage where that lies behind it. */
ReadStatus container_refuse(Container *container, Location position, Failure *failure,
                            const char *format, ...) __attribute__((format(printf, 4, 5)));

/* Where the text has run out: READ_END, or the failure that stopped it early. */
ReadStatus container_finish(Container *container, Failure *failure);

void container_close(Container *container);
