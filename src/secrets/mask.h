/* A mask is REDACTED, a run of x, and a digest of the secret. This is for text with no escapes. */
#pragma once

#include "base/str.h"

void mask_write(char *secret, size_t size);

/* Whether mask_write could have made `text`, from some secret. */
bool mask_matches(Str text);
