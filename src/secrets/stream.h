/* Finds the secrets in texts that arrive in pieces, as a model's answer does.
 *
 * Each text has a key, and the pieces of several may be interleaved. Of each, only the end that
 * could still turn into a secret is kept, which is usually a few dozen bytes. A secret is known
 * once the character after it has come, or its text has ended. By then its pieces have
 * gone by, so whoever shows or copies them does that in a second pass, with the masks in hand. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "secrets/stream_masks.h"
#include "wire/item.h"

typedef struct {
  const char *kind;
  Location location; /* of the piece in which it starts */
} StreamSecret;

/* A zeroed one is ready for use. */
typedef struct {
  StreamMasks *masks; /* where to add the masks of the pieces; NULL when nobody wants them */
  /* The secrets that no search of a single piece would find. The caller takes them out. */
  VEC(StreamSecret) found;

  Map streams; /* by key, the one that has waited longest for a piece first */
  size_t held_bytes;
} StreamScanner;

/* Continues the text with that key. `written` is a string's content with its escapes, and `node`
 * its index within the frame at `location`. A piece that is in no frame gets no mask. */
void stream_scanner_add(StreamScanner *scanner, Str key, Str written, uint32_t node,
                        Location location);

/* For whoever cannot wait for a second pass: adds masks of stars for the letters and digits of
 * text that has begun as a secret does, and may still turn into one. */
void stream_scanner_mask_undecided(StreamScanner *scanner);

/* These end one text, if there is such, or all of them. That may add to `found` and `masks`. */
void stream_scanner_end(StreamScanner *scanner, Str key);
void stream_scanner_finish(StreamScanner *scanner);

/* Finishes it first. */
void stream_scanner_free(StreamScanner *scanner);
