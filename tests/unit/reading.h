/* What the tests of the readers share. */
#pragma once

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>

#include "base/io.h"
#include "base/mem.h"
#include "read/reader.h"
#include "unit.h"

#define TRACE_HEADER "{\"magitap\":1}\n"
#define TRACE_EXIT "{\"event\":\"exit\",\"code\":0}\n"

typedef struct {
  char path[32];
  int fd;
} TempFile;

static inline void temp_add(const TempFile *file, Str bytes) {
  assert_true(io_write_all(file->fd, bytes));
}

static inline TempFile temp_file(Str bytes) {
  TempFile file = {"/tmp/magi-test-XXXXXX"};
  file.fd = mkstemp(file.path);
  temp_add(&file, bytes);
  return file;
}

static inline void temp_remove(const TempFile *file) {
  close(file->fd);
  unlink(file->path);
}

/* Adds `text` to a zstd frame with a checksum. ZSTD_e_flush ends a block, ZSTD_e_end the frame. */
static inline void add_packed(Buf *out, ZSTD_CCtx *zstd, Str text, ZSTD_EndDirective end) {
  ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
  size_t room = ZSTD_compressBound(text.size) + 64;
  ZSTD_outBuffer to = {buf_reserve(out, room), room, 0};
  ZSTD_inBuffer from = {text.data, text.size, 0};
  assert_int_equal(ZSTD_compressStream2(zstd, &to, &from, end), 0);
  out->size += to.pos;
}
