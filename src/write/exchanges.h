/* Writes the records of HTTP exchanges, as doc/trace-format.md has them. No credential gets past
 * this: the proxy gives it the heads and the bodies as they were on the wire. */
#pragma once

#include "base/http_terms.h"
#include "write/compressor.h"
#include "write/http_part.h"
#include "write/redact.h"

typedef struct ExchangeWriter ExchangeWriter;

/* Borrows all four. `redactor` is NULL unless secrets are masked. */
ExchangeWriter *exchanges_new(Compressor *compressor, const ContentDecoder *decoder,
                              const HttpTerms *terms, Redactor *redactor);
void exchanges_free(ExchangeWriter *exchanges);

void exchanges_add(ExchangeWriter *exchanges, int64_t time, HttpPart part, Str bytes);

/* Finishes those that are still open, as cut by the recorder. */
void exchanges_cut_all(ExchangeWriter *exchanges, int64_t time);
