/* Any input as JSON Lines of trace format 1, record for record. */
#pragma once

#include "view/transcript.h"

bool export_copy(Transcript *transcript, bool masks_secrets, Buf *out, Failure *failure);

/* Appends a record up to its frame or bytes: its time and direction where they are known, and any
 * members of its own, such as `expect`. `side` replaces the record's. */
void export_start_record(Buf *out, const Record *record, Side side, int64_t time);

/* Ends such a record. */
void export_end_with_frame(Buf *out, Framing framing, Str body);
void export_end_with_bytes(Buf *out, Str bytes);

/* Appends a header or an event, with this time in place of its own. */
void export_add_event(Buf *out, const Record *record, int64_t time);
