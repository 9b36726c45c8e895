/* A fast hash, keyed at random for each process so that no input can be made to collide. Never
 * let a hash, or an order that follows from it, reach the output. */
#pragma once

#include <stdint.h>

#include "base/str.h"

uint64_t hash_bytes(Str bytes);

/* The order of the two matters. */
uint64_t hash_pair(uint64_t first, uint64_t second);

/* Goes on from `hash`, with the same result however the bytes are split. It is the same in every
 * run, so it tells texts apart but must not choose a bucket. Start from 1. */
uint64_t hash_running(uint64_t hash, Str bytes);

/* A hash as the key of a Map. */
#define HASH_KEY(hash) ((Str){(const char *)&(uint64_t){hash}, sizeof(uint64_t)})
