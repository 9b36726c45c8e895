/* Allocation that never returns NULL. Each program has one policy for running out of memory. */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))

/* Replaces the default policy, which prints "out of memory" and exits with status 2. The handler
 * runs on the thread that asked and must not return. Call this before starting threads. */
void mem_on_exhaustion(void (*handler)(void));

/* Applies the policy: for a library that reports its own failed allocation. */
_Noreturn void mem_exhausted(void);

/* Release all of these with free(). */
void *mem_alloc(size_t size) __attribute__((returns_nonnull, malloc));
void *mem_zeroed(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
void *mem_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
char *mem_strdup(const char *text) __attribute__((returns_nonnull, malloc));

#define MEM_NEW(Type) ((Type *)mem_zeroed(1, sizeof(Type)))
