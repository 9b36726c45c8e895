/* Writes the records of HTTP exchanges, as doc/trace-format.md has them. No credential gets past
 * this: the proxy gives it the heads and the bodies as they were on the wire. */
#pragma once

#include "write/compressor.h"
#include "write/http_part.h"
#include "write/redact.h"

typedef struct Exchanges Exchanges;

/* Borrows all three. `redactor` is NULL unless secrets are masked. */
Exchanges *exchanges_new(Compressor *compressor, const ContentDecoder *decoder, Redactor *redactor);
void exchanges_free(Exchanges *exchanges);

void exchanges_add(Exchanges *exchanges, int64_t time, HttpPart part, Str bytes);

/* Finishes those that are still open, as cut by the recorder. */
void exchanges_cut_all(Exchanges *exchanges, int64_t time);
