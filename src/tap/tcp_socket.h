/* TCP sockets. On -1, `*cause` says why. */
#pragma once

#include "tap/endpoint.h"

/* A name with several addresses gets its first IPv4 one, which the most clients can reach. Port 0
 * in `endpoint` is replaced by the one that the system chose. */
int tcp_socket_listen(Endpoint *endpoint, const char **cause);

/* Tries each of the host's addresses in turn. */
int tcp_socket_connect(const Endpoint *endpoint, const char **cause);

/* Makes each write go out at once. The sender has already chosen when to send. */
void tcp_socket_send_promptly(int fd);

/* Whether connecting to `target` would reach the listening socket `fd`. */
bool tcp_socket_listens_at(int fd, const Endpoint *target);
