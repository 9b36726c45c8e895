/* JSON's backslash escapes, in text that need not be JSON: a backslash that starts no valid escape
 * is an ordinary character. JSON inside a JSON string has two levels of escapes, and so on. */
#pragma once

#include "base/buf.h"
#include "secrets/secrets.h"

/* The most levels that are decoded. Each costs one pass over the text. */
enum { ESCAPES_MAX_LEVELS = 8 };

bool escapes_exist(Str text);

/* Appends `text` with one level decoded, and returns how many bytes that is. */
size_t escapes_add_decoded(Buf *out, Str text);

/* `text` with every level decoded: `text` itself, or a copy in `memory`. */
Str escapes_decode_all(Str text, Buf *memory);

/* Turns the offsets of secrets in escapes_decode_all(text) into the same places in `text`. The
 * secrets are in order, and do not overlap. */
void escapes_trace_back(Str text, Secret *secrets, size_t count);

/* Changes `text` so that one level of it decodes to `decoded`, keeping each character's spelling.
 * `decoded` may differ from the present decoding only in characters of the same UTF-8 size, and not
 * in those that have a two-byte escape. */
void escapes_write_back(char *text, size_t size, Str decoded);

/* The size of fully decoded text without what may be the first bytes of an escape at its end. */
size_t escapes_complete_size(Str decoded);
