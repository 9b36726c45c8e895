/* Turns pointers into an item's source into lines and columns. It moves from the last answer, so
 * that walking through one large document stays linear. */
#pragma once

#include "wire/item.h"

typedef struct {
  const Item *item;
  const char *at;
  Location position;      /* of `at` */
  const SourcePart *part; /* that holds `at`, in an item that has a map */
} Locator;

static inline Locator locator_start(const Item *item) {
  return (Locator){item, item->source.data, item->start};
}

/* `at` lies within the item's source. */
Location locator_find(Locator *locator, const char *at);
