/* The faults that --inject asks for. saboteur.h commits them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

#define FAULT_NAMES "drop, repeat, swap, delay=MS, split, noise, truncate or crash"

typedef enum {
  FAULT_DROP,
  FAULT_REPEAT,
  FAULT_SWAP,
  FAULT_DELAY,
  FAULT_SPLIT,
  FAULT_NOISE,
  FAULT_TRUNCATE,
  FAULT_CRASH,
  FAULT_KINDS,
} FaultKind;

typedef struct {
  const char *text; /* as it was given */
  FaultKind kind;
  uint64_t frame;
  int64_t delay; /* microseconds */
} Fault;

typedef VEC(Fault) Faults;

/* Reads KIND@FRAME, and borrows the text. */
bool fault_parse(Fault *fault, const char *text);
