/* Finds the known name that a mistyped one most likely meant. */
#pragma once

#include "base/str.h"

/* Start with only `wanted` set, offer each known name, then read `best`. */
typedef struct {
  Str wanted;
  Str best; /* empty when nothing was close */
  size_t distance;
} Nearest;

void nearest_offer(Nearest *nearest, Str name);
