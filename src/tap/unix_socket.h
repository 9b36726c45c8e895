/* Unix sockets. On false or -1, errno has the cause. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Makes a socket that only this user can connect to. One that nobody listens on any more is
 * replaced; a live one fails with EADDRINUSE, and any other file with ENOTSOCK. It changes the
 * umask for a moment, so call it before starting threads. */
int unix_socket_listen(const char *path);

bool unix_socket_path_fits(const char *path);
int unix_socket_connect(const char *path);

bool unix_socket_pair(int type, int ends[2]);

/* Sends a copy of `fd`, with a name for it, over a datagram socket. */
bool unix_socket_send_fd(int socket, int fd, const char *name);

/* Receives those. `name` is set, if only to "", even when the descriptor does not arrive. */
int unix_socket_receive_fd(int socket, char *name, size_t name_size);
