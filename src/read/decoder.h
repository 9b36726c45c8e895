/* Turns a source's bytes into UTF-8 text: undoes zstd, then UTF-16, as the content requires. */
#pragma once

#include "read/byte_source.h"

typedef enum {
  TEXT_GOES_ON,
  TEXT_ENDED,
  TEXT_CUT,    /* inside a zstd frame or a UTF-16 character */
  TEXT_FAILED, /* `problem` says why */
} TextState;

typedef enum { ENCODING_UNKNOWN, ENCODING_UTF8, ENCODING_UTF16LE, ENCODING_UTF16BE } Encoding;

/* Start with only `source` set. */
typedef struct {
  ByteSource source;
  TextState state;
  Buf problem;
  uint64_t text_bytes;

  Buf packed; /* read from the source, and used up to `packed_at` */
  size_t packed_at;
  struct ZSTD_DCtx_s *zstd; /* NULL for a plain file */
  size_t zstd_wants;        /* bytes to finish the current block; 0 between frames */
  bool zstd_has_output;

  Encoding encoding;
  Buf undecoded;
} Decoder;

/* Appends some text. False when there is no more: `state` then says why. */
bool decoder_read(Decoder *decoder, Buf *out);

/* Reads on to the current zstd frame's checksum, for a caller that has met nonsense and will read
 * no further. True when the frame is damaged. */
bool decoder_finds_damage(Decoder *decoder);

void decoder_close(Decoder *decoder);
