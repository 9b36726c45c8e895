#include "base/mem.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void (*exhaustion_handler)(void);

void mem_on_exhaustion(void (*handler)(void)) {
  exhaustion_handler = handler;
}

void mem_exhausted(void) {
  if (exhaustion_handler)
    exhaustion_handler();
  fputs("error: out of memory\n", stderr);
  _exit(2);
}

static void *checked(void *block) {
  if (!block)
    mem_exhausted();
  return block;
}

void *mem_alloc(size_t size) {
  return checked(malloc(size ? size : 1));
}

void *mem_zeroed(size_t count, size_t size) {
  return checked(calloc(count ? count : 1, size ? size : 1));
}

void *mem_resize(void *block, size_t count, size_t size) {
  size_t total;
  if (__builtin_mul_overflow(count, size, &total))
    mem_exhausted();
  return checked(realloc(block, total ? total : 1));
}

char *mem_strdup(const char *text) {
  return checked(strdup(text));
}
