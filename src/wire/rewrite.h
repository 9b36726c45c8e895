/* Gives back the bytes of an item, or changes a frame's JSON without harm to its framing. */
#pragma once

#include "wire/item.h"
#include "json/scan.h"

/* Appends the bytes that crossed the wire, framing included. An event has none. */
void item_add_wire(Buf *out, const Item *item);

/* The same for a frame with other JSON. A declared length moves by the difference in size, so one
 * that was wrong stays wrong. */
void item_add_wire_with(Buf *out, const Item *frame, Str body);

/* Holds a rewritten frame until the next is made. A zeroed one is ready. */
typedef struct {
  Buf bytes;
  JsonDoc doc;
} Rewriter;

/* The frame as if `body` had been sent, which must be a JSON value. It keeps its number and its
 * location, and also its flaw if it has as many values as before. */
Item rewriter_replace(Rewriter *rewriter, const Item *frame, Str body);

/* A pretty-printed frame in the compact form that it stands for, or any other item as it is. */
Item rewriter_compact(Rewriter *rewriter, const Item *item);

void rewriter_free(Rewriter *rewriter);
