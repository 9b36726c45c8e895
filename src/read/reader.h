/* The model of src/read, and its entry point: any input, as a stream of items (wire/item.h).
 *
 * Each layer pulls from the one above it here, and holds only as much as one record needs:
 *
 *     byte_source.h   the bytes of a file, a pipe or memory; it can wait for a file to grow
 *     decoder.h       those as UTF-8 text, with zstd and UTF-16 undone
 *     window.h        a moving view of the text, which knows its line and column
 *     container.h     the JSON values in it: one a line, in an array, or in a fixture
 *     records.h       those as records of our trace format, whoever wrote them
 *     http_router.h   those of HTTP, each on its connection
 *     items.h         the records put through the assembler
 *
 * What kind of input it is gets decided by its content, never by its name. For a large file, all of
 * this runs on a thread of its own, a few batches ahead of the caller (ahead.h). */
#pragma once

#include <signal.h>

#include "base/failure.h"
#include "base/http_terms.h"
#include "log/layouts.h"
#include "wire/assembler.h"

typedef struct Reader Reader;

typedef struct {
  /* At the end of the file, wait for more until the trace ends or `*stop` is set. */
  bool follow;
  const volatile sig_atomic_t *stop;
  /* If set, called each time that all there is has been read, before such a wait. */
  void (*on_pause)(void *context);
  void *pause_context;
  /* A large input may be decompressed and scanned ahead on a thread of its own. */
  bool read_ahead;
  Giving giving;
  /* When set, only the connection with this label is read, and it is a failure if there is none.
   * Frames keep the numbers that they have in the whole input. */
  const char *connection;
  const LogLayouts *layouts; /* the user's own, or NULL */
  const HttpTerms *http;     /* NULL when no protocol is known to use HTTP */
} ReaderOptions;

typedef enum {
  READ_OK,
  READ_END,
  READ_FAILED,   /* unreadable, corrupt, ambiguous or over a limit. Earlier items stand */
  READ_NOT_JSON, /* the input holds nothing that looks like JSON, or is a log that is refused */
} ReadStatus;

/* `form`, `is_causal` and `is_redacted` hold once the first frame is read; the rest at the end. */
typedef struct {
  Form form;
  bool is_causal; /* false for a recorder that may log a reply ahead of its request */
  bool is_redacted;
  bool is_http; /* it has exchanges, so a copy of it needs trace format 2 */
  bool is_log;  /* it is an editor's or host's log, or looks like one, whether or not it was read */
  Ending ending;
  Location last; /* where the last record or bare frame starts */
  /* When following: it ended because its name now holds a new trace. Open that name again. */
  bool is_replaced;
} InputFacts;

/* "-" is standard input. NULL when the file cannot be opened. */
Reader *reader_open(const char *path, const ReaderOptions *options, Failure *failure);

/* Reads `bytes`, which the caller keeps, as if they were the file `name`. As for reader_open,
 * `options` may be NULL. */
Reader *reader_open_memory(const char *name, Str bytes, const ReaderOptions *options);

/* The item lasts until the next call. `failure` is set for the last two statuses. */
ReadStatus reader_next(Reader *reader, Item *item, Failure *failure);

const InputFacts *reader_facts(const Reader *reader);

/* How many bytes of the file have been read, and how much text they held. */
void reader_sizes(const Reader *reader, uint64_t *file_bytes, uint64_t *text_bytes);

void reader_close(Reader *reader);
