/* What every libFuzzer target includes. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/str.h"

#define REQUIRE(condition)                                                                         \
  ((condition) ? (void)0                                                                           \
               : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), abort()))

/* Each target defines this. */
static void fuzz(Str input);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* NOLINTNEXTLINE(misc-definitions-in-headers): a target is one file */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz((Str){(const char *)data, size});
  return 0;
}
