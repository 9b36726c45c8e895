/* Writes a trace (doc/trace-format.md).
 *
 * The writer is given each side's bytes in whatever pieces they were read. It cuts them into
 * messages, and writes each as a *record*: one line of JSON. A message of plain JSON becomes a
 * `frame` record, and anything else `text` or `base64`. Either way, joining one side's records
 * gives back the bytes that went in.
 *
 *     bytes -> framer -> redact.c (if asked) -> encode.c -> compressor.c -> file
 *
 * An unfinished message waits for its rest, so that it can become a frame. If it waits too long, a
 * flush writes it as text, so that a reader never lags far behind. When redacting, it always waits,
 * since any cut could fall inside a secret.
 *
 * A trace of HTTP is given the parts of exchanges instead of bytes (exchanges.h).
 *
 * Times are microseconds since the start of the trace. */
#pragma once

#include "base/http_terms.h"
#include <time.h>

#include "wire/item.h"
#include "write/http_part.h"
#include "write/redact.h"

typedef struct Writer Writer;

typedef struct {
  const char *program;
  Framing framing;
  bool redact;
  const PathMasker *path_masker;      /* used when redacting; may be NULL */
  const ContentDecoder *http_decoder; /* set for a trace of HTTP, and only then */
  const HttpTerms *http_terms;        /* likewise */
} WriterOptions;

typedef enum {
  TAP_STALL,  /* passing on `side`'s bytes blocked for `value` microseconds */
  TAP_EOF,    /* `side` has no more to send */
  TAP_BROKEN, /* the receiver of `side`'s bytes takes no more */
  TAP_SIGNAL, /* `value` is its number */
  /* These end the trace. */
  TAP_EXIT,        /* `value` is the status */
  TAP_EXIT_SIGNAL, /* `value` is the signal */
  TAP_CLOSE,
  TAP_KILLED, /* the tap itself was killed */
} TapEventKind;

typedef struct {
  TapEventKind kind;
  Side side;
  int64_t value;
} TapEvent;

static inline bool tap_event_is_ending(TapEvent event) {
  return event.kind >= TAP_EXIT;
}

/* The caller closes `fd`, after writer_free. */
Writer *writer_new(int fd, const WriterOptions *options, struct timespec started);
void writer_free(Writer *writer);

void writer_add_bytes(Writer *writer, int64_t time, Side side, Str bytes);
void writer_add_http(Writer *writer, int64_t time, HttpPart part, Str bytes);

/* An ending also completes the file, and nothing may follow it. */
void writer_add_event(Writer *writer, int64_t time, TapEvent event);

/* Makes the file readable up to here, with each half message that has waited since `overdue` or
 * longer. Returns whether a younger one is left for a later flush. */
bool writer_flush(Writer *writer, int64_t overdue);

/* Why the writer gave up, or NULL. It then writes no more, and the trace never looks whole. */
const char *writer_problem(const Writer *writer);
