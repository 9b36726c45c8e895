/* The parts of stream.c that decide what the first pending message is. Each returns a piece with
 * its size, frame and flaw, or one of size 0 to wait for more. */
#pragma once

#include "wire/flaw.h"
#include "wire/stream.h"

/* For a line, and for bytes whose framing is not known yet. */
Piece classify_line(Stream *stream, FlushReason flush);

/* For the bytes that ran into a Content-Length header. */
Piece classify_stray(Stream *stream, Str stray);

/* For a message with a Content-Length header or a length prefix. */
Piece classify_sized(Stream *stream, FlushReason flush);

/* Scans into the stream's doc, and sets its `limit` when the text is over one. */
ScanStatus classify_scan(Stream *stream, Str text);

/* The scanned value as a frame. Where `flaw` is none, it gets any that the scanner noticed. */
Piece classify_frame(Stream *stream, size_t size, Flaw flaw);

/* A message that the end of the stream has cut short, after `sent` bytes of its JSON. */
Piece classify_unfinished(Stream *stream, FlushReason flush, size_t sent);

/* Whether `text` starts as a message does, rather than as a log line. */
bool classify_looks_like_frame(Str text);
