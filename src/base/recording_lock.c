#include "base/recording_lock.h"

#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>

#include "base/clock.h"

/* Each lock covers one byte. */
enum { TAP_BYTE, RECORDER_BYTE };

#define LONGEST_WAIT SECONDS(10)

static struct flock lock_on(off_t byte) {
  return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
}

void recording_lock_take(int fd) {
  struct flock lock = lock_on(TAP_BYTE);
  fcntl(fd, F_SETLK, &lock); /* belongs to this process */
#ifdef F_OFD_SETLK
  lock = lock_on(RECORDER_BYTE);
  fcntl(fd, F_OFD_SETLK, &lock); /* belongs to the open file, whoever holds it */
#endif
}

static bool is_locked(int fd, off_t byte) {
  struct flock lock = lock_on(byte);
  return fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

void recording_lock_wait(int fd) {
  int64_t deadline = clock_now() + LONGEST_WAIT;
  while (is_locked(fd, RECORDER_BYTE) && !is_locked(fd, TAP_BYTE) && clock_now() < deadline)
    poll(NULL, 0, 1);
}
