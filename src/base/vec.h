/* A growing array of any type. A zeroed one is empty. The macros evaluate `vec` more than once. */
#pragma once

#include <stdlib.h>

#include "base/mem.h"

#define VEC(Type)                                                                                  \
  struct {                                                                                         \
    Type *items;                                                                                   \
    size_t count, capacity;                                                                        \
  }

static inline void *vec_with_room(void *items, size_t count, size_t *capacity, size_t item_size) {
  if (count < *capacity)
    return items;
  *capacity = count ? 2 * count : 8;
  return mem_resize(items, *capacity, item_size);
}

/* The item must not depend on the vector. */
#define VEC_PUSH(vec, ...)                                                                         \
  ((vec)->items = vec_with_room((vec)->items, (vec)->count, &(vec)->capacity,                      \
                                sizeof(__typeof__(*(vec)->items))),                                \
   (vec)->items[(vec)->count] = (__VA_ARGS__), (void)(vec)->count++)

/* Declares `item` as a pointer to each item in turn. */
#define VEC_EACH(item, vec)                                                                        \
  for (__typeof__ (&*(vec)->items)(item) = (vec)->items;                                           \
       (item) && (item) < (vec)->items + (vec)->count; (item)++)

#define VEC_FREE(vec) (free((vec)->items), (vec)->items = NULL, (vec)->count = (vec)->capacity = 0)
