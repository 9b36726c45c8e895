/* SHA-256, as FIPS 180-4 has it. */
#pragma once

#include "base/str.h"

enum { SHA256_BYTES = 32 };

void sha256(Str message, unsigned char digest[SHA256_BYTES]);
