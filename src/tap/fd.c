#include "tap/fd.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

bool fd_fill_standard(void) {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR | O_CLOEXEC) != fd)
      return false;
  return true;
}

int fd_own(int fd) {
  if (fd >= 0)
    fcntl(fd, F_SETFD, FD_CLOEXEC);
  return fd;
}

bool fd_pipe(int ends[2]) {
  if (pipe(ends) != 0)
    return false;
  fd_own(ends[PIPE_READ]);
  fd_own(ends[PIPE_WRITE]);
  return true;
}

bool fd_wake_pipe(int ends[2]) {
  return fd_pipe(ends) && fcntl(ends[PIPE_READ], F_SETFL, O_NONBLOCK) == 0 &&
         fcntl(ends[PIPE_WRITE], F_SETFL, O_NONBLOCK) == 0;
}

void fd_drain_wake_pipe(int fd) {
  char bytes[64];
  while (read(fd, bytes, sizeof bytes) == sizeof bytes)
    continue;
}

void fd_raise_limit(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

/* A file or a terminal has nobody to notice, and may still take a warning. */
static bool has_peer(int fd) {
  struct stat info;
  return fstat(fd, &info) == 0 && (S_ISFIFO(info.st_mode) || S_ISSOCK(info.st_mode));
}

/* Never shutdown(): a socket that we were given may be the caller's to go on using. */
void fd_release(int fd) {
  if (fd > STDERR_FILENO) {
    close(fd);
  } else if (has_peer(fd)) {
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (null < 0 || dup2(null, fd) < 0)
      close(fd);
    if (null >= 0)
      close(null);
  }
}

void fd_close_inherited(void) {
  DIR *open_files = opendir("/dev/fd");
  if (!open_files)
    return;
  for (const struct dirent *entry; (entry = readdir(open_files));) {
    int fd = (int)strtol(entry->d_name, NULL, 10);
    if (fd > STDERR_FILENO && fd != dirfd(open_files) && fcntl(fd, F_GETFD) == 0)
      close(fd);
  }
  closedir(open_files);
}
