/* The backslash escapes of JSON strings, both ways. */
#pragma once

#include "base/buf.h"

/* `raw` is the content of a string that the scanner accepted. Writes at most `raw.size` bytes and
 * returns how many. */
size_t json_unescape(Str raw, char *out);
bool json_unescapes_to(Str raw, Str text);

/* Appends `text` as a JSON string with its quotes. An invalid byte becomes U+FFFD. */
void json_add_string(Buf *out, Str text);
