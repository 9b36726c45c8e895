#include "write/compressor.h"

#include <errno.h>
#include <unistd.h>

#include "base/io.h"
#include "base/limits.h"
#include "base/mem.h"

/* Damage to a file costs at most this much of its text. */
#define FRAME_BYTES (4 * MIB)

/* Without this after a flush, zstd 1.5.4 withholds the end of an unfinished frame. */
#define EMPTY_BLOCK STR("\0\0\0")

/* On JSON traffic this is about as small as level 3, with a third of its memory. */
enum { LEVEL = 1, WINDOW_LOG = 19 };

void compressor_init(Compressor *compressor, int fd) {
  *compressor = (Compressor){.fd = fd, .context = ZSTD_createCCtx(), .is_flushed = true};
  if (!compressor->context)
    mem_exhausted();
  ZSTD_CCtx_setParameter(compressor->context, ZSTD_c_compressionLevel, LEVEL);
  ZSTD_CCtx_setParameter(compressor->context, ZSTD_c_windowLog, WINDOW_LOG);
  ZSTD_CCtx_setParameter(compressor->context, ZSTD_c_checksumFlag, 1);
}

void compressor_free(Compressor *compressor) {
  ZSTD_freeCCtx(compressor->context);
  buf_free(&compressor->text);
  buf_free(&compressor->compressed);
}

static void compress_text(Compressor *compressor, ZSTD_EndDirective directive) {
  ZSTD_inBuffer input = {compressor->text.data, compressor->text.size, 0};
  size_t unwritten;
  do {
    size_t room = ZSTD_CStreamOutSize();
    ZSTD_outBuffer output = {buf_reserve(&compressor->compressed, room), room, 0};
    unwritten = ZSTD_compressStream2(compressor->context, &output, &input, directive);
    /* With these parameters, only an allocation can fail. */
    if (ZSTD_isError(unwritten))
      mem_exhausted();
    compressor->compressed.size += output.pos;
  } while (input.pos < input.size || (unwritten && directive != ZSTD_e_continue));
  if (directive == ZSTD_e_flush)
    buf_add(&compressor->compressed, EMPTY_BLOCK);
  compressor->frame_bytes = directive == ZSTD_e_end ? 0 : compressor->frame_bytes + input.size;
  compressor->is_flushed = directive != ZSTD_e_continue;
}

static void write_out(Compressor *compressor, ZSTD_EndDirective directive) {
  if (!compressor->problem) {
    compress_text(compressor, directive);
    if (!io_write_all(compressor->fd, buf_str(&compressor->compressed)))
      compressor->problem = strerror(errno);
  }
  compressor->text.size = compressor->compressed.size = 0;
}

void compressor_commit(Compressor *compressor) {
  if (compressor->frame_bytes + compressor->text.size >= FRAME_BYTES)
    write_out(compressor, ZSTD_e_end);
  else if (compressor->text.size >= ZSTD_BLOCKSIZE_MAX)
    write_out(compressor, ZSTD_e_continue);
}

void compressor_flush(Compressor *compressor) {
  if (compressor->text.size || !compressor->is_flushed)
    write_out(compressor, ZSTD_e_flush);
}

void compressor_finish(Compressor *compressor) {
  if (compressor->problem)
    return;
  off_t size_before = lseek(compressor->fd, 0, SEEK_CUR);
  write_out(compressor, ZSTD_e_end);

  /* A network file system reports a failed write only at a close. */
  int copy = dup(compressor->fd);
  if (copy >= 0 && close(copy) != 0 && !compressor->problem)
    compressor->problem = strerror(errno);
  while (compressor->problem && ftruncate(compressor->fd, size_before) != 0 && errno == EINTR)
    continue;
}
