#include "tap/unix_socket.h"

#include <errno.h>
#include <stdalign.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "tap/fd.h"

bool unix_socket_path_fits(const char *path) {
  errno = ENAMETOOLONG;
  return strlen(path) < sizeof(struct sockaddr_un){0}.sun_path;
}

static int open_at(const char *path, int type, bool is_listener) {
  if (!unix_socket_path_fits(path))
    return -1;
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  memcpy(address.sun_path, path, strlen(path) + 1);
  const struct sockaddr *generic = (const struct sockaddr *)&address;
  int fd = fd_own(socket(AF_UNIX, type, 0));
  if (fd < 0)
    return -1;
  if (is_listener ? bind(fd, generic, sizeof address) == 0 && listen(fd, SOMAXCONN) == 0
                  : connect(fd, generic, sizeof address) == 0)
    return fd;
  int cause = errno;
  close(fd);
  errno = cause;
  return -1;
}

int unix_socket_connect(const char *path) {
  return open_at(path, SOCK_STREAM, false);
}

static int listen_privately(const char *path) {
  mode_t given = umask(0177);
  int fd = open_at(path, SOCK_STREAM, true);
  umask(given);
  return fd;
}

/* The probe is of the wrong type on purpose: a live listener then gives EPROTOTYPE, and is spared a
 * connection that it would take for a peer. */
static bool remove_if_stale(const char *path) {
  struct stat file;
  if (lstat(path, &file) == 0 && !S_ISSOCK(file.st_mode)) {
    errno = ENOTSOCK;
    return false;
  }
  int probe = open_at(path, SOCK_DGRAM, false);
  if (probe < 0 && errno == ECONNREFUSED)
    return unlink(path) == 0;
  if (probe >= 0)
    close(probe);
  errno = EADDRINUSE;
  return false;
}

int unix_socket_listen(const char *path) {
  int fd = listen_privately(path);
  return fd < 0 && errno == EADDRINUSE && remove_if_stale(path) ? listen_privately(path) : fd;
}

bool unix_socket_pair(int type, int ends[2]) {
  return socketpair(AF_UNIX, type, 0, ends) == 0 && fd_own(ends[0]) >= 0 && fd_own(ends[1]) >= 0;
}

/* A message of some bytes and one descriptor. */
typedef struct {
  struct msghdr header;
  struct iovec bytes;
  alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
} FdMessage;

static void fd_message_init(FdMessage *message, struct iovec bytes) {
  *message = (FdMessage){.header = {.msg_iov = &message->bytes,
                                    .msg_iovlen = 1,
                                    .msg_control = message->control,
                                    .msg_controllen = sizeof message->control},
                         .bytes = bytes};
}

bool unix_socket_send_fd(int socket, int fd, const char *name) {
  FdMessage message;
  fd_message_init(&message, (struct iovec){(void *)name, strlen(name)});
  struct cmsghdr *control = CMSG_FIRSTHDR(&message.header);
  control->cmsg_level = SOL_SOCKET;
  control->cmsg_type = SCM_RIGHTS;
  control->cmsg_len = CMSG_LEN(sizeof fd);
  memcpy(CMSG_DATA(control), &fd, sizeof fd);
  ssize_t sent;
  do
    sent = sendmsg(socket, &message.header, MSG_NOSIGNAL);
  while (sent < 0 && errno == EINTR);
  return sent >= 0;
}

int unix_socket_receive_fd(int socket, char *name, size_t name_size) {
  FdMessage message;
  fd_message_init(&message, (struct iovec){name, name_size - 1});
  ssize_t size = recvmsg(socket, &message.header, 0);
  name[size > 0 ? size : 0] = '\0';
  if (size < 0)
    return -1;
  const struct cmsghdr *control = CMSG_FIRSTHDR(&message.header);
  int fd = -1;
  errno = EMFILE; /* the system drops a descriptor for which there is no room */
  if (control)
    memcpy(&fd, CMSG_DATA(control), sizeof fd);
  return fd;
}
