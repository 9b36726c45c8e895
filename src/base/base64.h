/* Base64 as RFC 4648 has it, with the standard alphabet. */
#pragma once

#include "base/buf.h"

void base64_encode(Str bytes, Buf *out);

/* Appends the bytes that `text` stands for. Padding may be left out. False if it is no base64. */
bool base64_decode(Str text, Buf *out);
