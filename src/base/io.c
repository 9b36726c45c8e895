#include "base/io.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum { READ_SIZE = 64 * 1024 };

bool io_write_all(int fd, Str bytes) {
  while (bytes.size) {
    ssize_t written = write(fd, bytes.data, bytes.size);
    if (written >= 0)
      bytes = str_after(bytes, (size_t)written);
    else if (errno == EAGAIN)
      poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
    else if (errno != EINTR)
      return false;
  }
  return true;
}

bool io_read_fd(int fd, const char *name, Buf *out, Failure *failure) {
  ssize_t got;
  do {
    got = read(fd, buf_reserve(out, READ_SIZE), READ_SIZE);
    if (got > 0)
      out->size += (size_t)got;
  } while (got > 0 || (got < 0 && errno == EINTR));
  return got == 0 || fail(failure, "%s: %s", name, strerror(errno));
}

bool io_read_file(const char *path, Buf *out, Failure *failure) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return fail(failure, "%s: %s", path, strerror(errno));
  bool is_read = io_read_fd(fd, path, out, failure);
  close(fd);
  return is_read;
}
