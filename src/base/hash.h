/* A fast hash, keyed at random for each process so that no input can be made to collide. Never
 * let a hash, or an order that follows from it, reach the output. */
#pragma once

#include <stdint.h>

#include "base/str.h"

uint64_t hash_bytes(Str bytes);

/* The order of the two matters. */
uint64_t hash_pair(uint64_t first, uint64_t second);
