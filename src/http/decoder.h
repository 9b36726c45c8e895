/* The content codings that clients ask for: gzip, deflate, br and zstd. */
#pragma once

#include "write/http_part.h"

extern const ContentDecoder http_decoder;
