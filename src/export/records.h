/* Writes items as the JSON Lines of trace format 1. */
#pragma once

#include "read/reader.h"
#include "wire/item.h"
#include "json/scan.h"

/* Appends a record up to its frame or bytes: its time, direction and connection where they are
 * known, and any members of its own, such as `expect`. */
void export_start_record(Buf *out, const Item *item);

/* Ends such a record. */
void export_end_with_frame(Buf *out, Framing framing, Str body);
void export_end_with_bytes(Buf *out, Str bytes);

/* Appends the header or the event that is the item's value. */
void export_add_event(Buf *out, const Item *item);

/* Appends an item of a Transcript as one record, or as none where reading the others gives it
 * again. `doc` is working memory. */
void export_add_item(Buf *out, const Item *item, JsonDoc *doc);

/* A header that has only the number of the format that such an input needs. */
void export_add_header(Buf *out, const InputFacts *facts);
