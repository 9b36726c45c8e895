/* Compresses text into a zstd file that can be read at any moment, also after a crash. */
#pragma once

#include <zstd.h>

#include "base/buf.h"

typedef struct {
  Buf text;            /* append whole lines here, calling compressor_commit after each */
  const char *problem; /* once set, nothing more is written */

  int fd;
  ZSTD_CCtx *context;
  Buf compressed;
  size_t frame_bytes; /* of text in the open zstd frame */
  bool is_flushed;
} Compressor;

void compressor_init(Compressor *compressor, int fd);
void compressor_free(Compressor *compressor);

/* Compresses and writes the text once there is enough of it. */
void compressor_commit(Compressor *compressor);

/* Afterwards all the text can be read from the file. */
void compressor_flush(Compressor *compressor);

/* Completes the file with the text added since compressor_flush, which must come first. If that
 * fails, a regular file gets none of this text, so it never looks whole. */
void compressor_finish(Compressor *compressor);
