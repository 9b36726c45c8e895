#include "read/byte_source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/recording_lock.h"

enum { WAIT_MS = 25, MOST_LAST_WAITS = 80 };

/* A signal handler sets the flag, and it may run on another thread. */
static bool is_stopped(const ReaderOptions *options) {
  return options->stop && __atomic_load_n(options->stop, __ATOMIC_RELAXED);
}

static int open_when_there(const char *path, const ReaderOptions *options) {
  for (;;) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool may_come = errno == EINTR || (errno == ENOENT && options->follow);
    if (fd >= 0 || !may_come || is_stopped(options))
      return fd;
    poll(NULL, 0, WAIT_MS);
  }
}

bool byte_source_open(ByteSource *source, const char *path, const ReaderOptions *options,
                      Failure *failure) {
  *source = (ByteSource){.options = options ? *options : (ReaderOptions){0},
                         .is_stdin = strcmp(path, "-") == 0};
  source->fd = source->is_stdin ? STDIN_FILENO : open_when_there(path, &source->options);
  struct stat status;
  if (source->fd < 0 || fstat(source->fd, &status) != 0 || S_ISDIR(status.st_mode)) {
    fail(failure, "%s: %s", path, strerror(source->fd > 0 ? EISDIR : errno));
    byte_source_close(source);
    return false;
  }
  source->name = mem_strdup(path);
  source->is_regular = S_ISREG(status.st_mode);
  if (source->is_regular)
    recording_lock_wait(source->fd);
  return true;
}

void byte_source_open_memory(ByteSource *source, const char *name, Str bytes) {
  *source = (ByteSource){.name = mem_strdup(name), .fd = -1, .memory = bytes};
}

static bool name_has_moved_on(const ByteSource *source) {
  struct stat ours;
  struct stat named;
  if (source->is_stdin || fstat(source->fd, &ours) != 0 || stat(source->name, &named) != 0)
    return false;
  return named.st_ino != ours.st_ino || named.st_dev != ours.st_dev ||
         (uint64_t)ours.st_size < source->offset;
}

static void announce_pause(const ByteSource *source) {
  if (source->options.on_pause)
    source->options.on_pause(source->options.pause_context);
}

static bool is_worth_waiting(ByteSource *source) {
  if (is_stopped(&source->options) || source->is_replaced)
    return false;
  return !source->is_finishing || (source->is_mid_frame && source->last_waits++ < MOST_LAST_WAITS);
}

/* Once there is a reason to stop following, the file is read once more, so that bytes which were
 * written just before are not missed. */
static ssize_t read_growing_file(ByteSource *source, char *out, size_t size) {
  for (bool is_last_try = false;;) {
    ssize_t got = read(source->fd, out, size);
    if (got != 0 || is_last_try)
      return got;
    source->is_replaced = !source->is_finishing && name_has_moved_on(source);
    is_last_try = !is_worth_waiting(source);
    if (!is_last_try) {
      announce_pause(source);
      poll(NULL, 0, WAIT_MS);
    }
  }
}

static ssize_t read_pipe(ByteSource *source, char *out, size_t size) {
  struct pollfd input = {.fd = source->fd, .events = POLLIN};
  if (source->options.on_pause && poll(&input, 1, 0) == 0)
    announce_pause(source);
  while (poll(&input, 1, source->options.follow ? WAIT_MS : -1) <= 0)
    if (source->options.follow && !is_worth_waiting(source))
      return 0;
  return read(source->fd, out, size);
}

static ssize_t read_once(ByteSource *source, char *out, size_t size) {
  if (source->fd < 0) {
    size = MIN_OF(size, source->memory.size);
    if (size)
      memcpy(out, source->memory.data, size);
    source->memory = str_after(source->memory, size);
    return (ssize_t)size;
  }
  if (!source->is_regular)
    return read_pipe(source, out, size);
  return source->options.follow ? read_growing_file(source, out, size)
                                : read(source->fd, out, size);
}

ssize_t byte_source_read(ByteSource *source, char *out, size_t size) {
  ssize_t got;
  do
    got = read_once(source, out, size);
  while (got < 0 && (errno == EINTR || errno == EAGAIN));
  if (got > 0)
    source->offset += (uint64_t)got;
  return got;
}

void byte_source_close(ByteSource *source) {
  if (source->fd >= 0 && !source->is_stdin)
    close(source->fd);
  free(source->name);
}
