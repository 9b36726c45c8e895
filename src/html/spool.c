#include "html/spool.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>

#include "base/io.h"
#include "base/limits.h"
#include "base/mem.h"

/* A row is stored as a PageRow and then its text. Each block of rows follows a BlockHead. */
typedef struct {
  size_t packed_size, size;
} BlockHead;

#define BLOCK_BYTES MIB

/* The file lasts only moments, so speed counts for more than its size. */
enum { PACKING_LEVEL = -7 };

static const char *temporary_folder(void) {
  const char *folder = getenv("TMPDIR");
  return folder && *folder ? folder : "/tmp";
}

static bool fail_on_file(Spool *spool) {
  return fail(&spool->failure, "cannot keep the frames for the HTML report in %s: %s",
              temporary_folder(), strerror(errno));
}

static bool open_file(Spool *spool) {
  Buf name = {0};
  buf_printf(&name, "%s/magilint-XXXXXX", temporary_folder());
  char *path = buf_take(&name);
  spool->file = mkstemp(path);
  spool->has_file = spool->file >= 0;
  bool is_ready = (spool->has_file && unlink(path) == 0) || fail_on_file(spool);
  free(path);
  return is_ready;
}

static void write_block(Spool *spool) {
  if (!spool->has_file && !open_file(spool))
    return;
  BlockHead head = {.size = spool->newest.size};
  size_t room = ZSTD_compressBound(head.size);
  char *block = mem_alloc(sizeof head + room);
  head.packed_size =
      ZSTD_compress(block + sizeof head, room, spool->newest.data, head.size, PACKING_LEVEL);
  if (ZSTD_isError(head.packed_size))
    mem_exhausted();
  memcpy(block, &head, sizeof head);
  if (io_write_all(spool->file, (Str){block, sizeof head + head.packed_size})) {
    spool->blocks++;
    spool->newest.size = 0;
  } else {
    fail_on_file(spool);
  }
  free(block);
}

void spool_add(Spool *spool, const PageRow *row) {
  if (spool->failure.message)
    return;
  spool->size.rows++;
  spool->size.bytes += row->text.size;
  spool->size.clipped_bytes += MIN_OF(row->text.size, LIMIT_HTML_CLIPPED_BYTES);
  buf_add(&spool->newest, (Str){(const char *)row, sizeof *row});
  buf_add(&spool->newest, row->text);
  if (spool->newest.size >= BLOCK_BYTES)
    write_block(spool);
}

static bool read_exactly(int file, void *out, size_t size, off_t *offset) {
  for (size_t done = 0; done < size;) {
    errno = EIO; /* pread sets no errno when the file ends early */
    ssize_t count = pread(file, (char *)out + done, size - done, *offset);
    if (count <= 0 && errno != EINTR)
      return false;
    done += (size_t)MAX_OF(count, 0);
    *offset += MAX_OF(count, 0);
  }
  return true;
}

static bool read_block(Spool *spool, off_t *offset, Buf *rows) {
  BlockHead head;
  if (!read_exactly(spool->file, &head, sizeof head, offset))
    return fail_on_file(spool);
  char *packed = mem_alloc(head.packed_size);
  rows->size = 0;
  bool is_read = (read_exactly(spool->file, packed, head.packed_size, offset) &&
                  ZSTD_decompress(buf_reserve(rows, head.size), head.size, packed,
                                  head.packed_size) == head.size) ||
                 fail_on_file(spool);
  rows->size = head.size;
  free(packed);
  return is_read;
}

static void visit_rows(Str rows, RowVisitor visit, void *context, uint64_t *ordinal) {
  while (rows.size) {
    PageRow row;
    memcpy(&row, rows.data, sizeof row);
    row.text.data = rows.data + sizeof row;
    visit(context, &row, (*ordinal)++);
    rows = str_after(rows, sizeof row + row.text.size);
  }
}

void spool_read(Spool *spool, RowVisitor visit, void *context) {
  Buf rows = {0};
  uint64_t ordinal = 0;
  uint64_t blocks = 0;
  for (off_t offset = 0; blocks < spool->blocks && read_block(spool, &offset, &rows); blocks++)
    visit_rows(buf_str(&rows), visit, context, &ordinal);
  if (blocks == spool->blocks)
    visit_rows(buf_str(&spool->newest), visit, context, &ordinal);
  buf_free(&rows);
}

void spool_free(Spool *spool) {
  if (spool->has_file)
    close(spool->file);
  buf_free(&spool->newest);
  failure_clear(&spool->failure);
}
