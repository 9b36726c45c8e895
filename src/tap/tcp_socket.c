#include "tap/tcp_socket.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/str.h"
#include "tap/fd.h"

typedef union {
  struct sockaddr any;
  struct sockaddr_in v4;
  struct sockaddr_in6 v6;
} Address;

static struct addrinfo *resolve(const char *host, unsigned port, const char **cause) {
  char service[16];
  snprintf(service, sizeof service, "%u", port);
  struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
  struct addrinfo *addresses;
  int error = getaddrinfo(host, service, &hints, &addresses);
  if (error)
    *cause = error == EAI_SYSTEM ? strerror(errno) : gai_strerror(error);
  return error ? NULL : addresses;
}

static void turn_on(int fd, int level, int option) {
  setsockopt(fd, level, option, &(int){1}, sizeof(int));
}

static bool start_listening(int fd, const struct addrinfo *address) {
  /* Without this, the last run's connections would hold the port for a minute. */
  turn_on(fd, SOL_SOCKET, SO_REUSEADDR);
  return bind(fd, address->ai_addr, address->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0;
}

static int open_at(const struct addrinfo *address, bool is_listener, const char **cause) {
  int fd = fd_own(socket(address->ai_family, SOCK_STREAM, 0));
  if (fd >= 0 && (is_listener ? start_listening(fd, address)
                              : connect(fd, address->ai_addr, address->ai_addrlen) == 0))
    return fd;
  *cause = errno == EADDRINUSE ? "another program is listening there" : strerror(errno);
  if (fd >= 0)
    close(fd);
  return -1;
}

static Address local_address(int fd) {
  Address address = {.v6 = {0}};
  getsockname(fd, &address.any, &(socklen_t){sizeof address});
  return address;
}

static unsigned port_of(const Address *address) {
  return ntohs(address->any.sa_family == AF_INET ? address->v4.sin_port : address->v6.sin6_port);
}

int tcp_socket_listen(Endpoint *endpoint, const char **cause) {
  struct addrinfo *addresses = resolve(endpoint->host, endpoint->port, cause);
  if (!addresses)
    return -1;
  const struct addrinfo *ipv4 = addresses;
  while (ipv4 && ipv4->ai_family != AF_INET)
    ipv4 = ipv4->ai_next;
  int fd = open_at(ipv4 ? ipv4 : addresses, true, cause);
  freeaddrinfo(addresses);
  if (fd >= 0) {
    Address bound = local_address(fd);
    endpoint->port = port_of(&bound);
  }
  return fd;
}

int tcp_socket_connect(const Endpoint *endpoint, const char **cause) {
  struct addrinfo *addresses = resolve(endpoint->host, endpoint->port, cause);
  if (!addresses)
    return -1;
  int fd = -1;
  for (const struct addrinfo *address = addresses; address && fd < 0; address = address->ai_next)
    fd = open_at(address, false, cause);
  freeaddrinfo(addresses);
  if (fd >= 0)
    tcp_socket_send_promptly(fd);
  return fd;
}

void tcp_socket_send_promptly(int fd) {
  turn_on(fd, IPPROTO_TCP, TCP_NODELAY);
}

/* Only an address of this machine can be bound. */
static bool is_local(const struct addrinfo *address) {
  int fd = socket(address->ai_family, SOCK_STREAM, 0);
  bool is_bound = fd >= 0 && bind(fd, address->ai_addr, address->ai_addrlen) == 0;
  if (fd >= 0)
    close(fd);
  return is_bound;
}

static bool is_wildcard(const Address *address) {
  return address->any.sa_family == AF_INET ? address->v4.sin_addr.s_addr == htonl(INADDR_ANY)
                                           : IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr);
}

static bool leads_to(const struct addrinfo *target, const Address *listener) {
  Address address = {.v6 = {0}};
  memcpy(&address, target->ai_addr, target->ai_addrlen);
  bool is_ipv6 = listener->any.sa_family == AF_INET6;
  bool is_same_family = address.any.sa_family == listener->any.sa_family;
  if (is_wildcard(listener)) /* IPv6's takes IPv4 too */
    return (is_same_family || is_ipv6) && is_local(target);
  return is_same_family &&
         (is_wildcard(&address) ||
          (is_ipv6 ? IN6_ARE_ADDR_EQUAL(&address.v6.sin6_addr, &listener->v6.sin6_addr)
                   : address.v4.sin_addr.s_addr == listener->v4.sin_addr.s_addr));
}

bool tcp_socket_listens_at(int fd, const Endpoint *target) {
  Address listener = local_address(fd);
  const char *cause;
  struct addrinfo *addresses =
      port_of(&listener) == target->port ? resolve(target->host, 0, &cause) : NULL;
  if (!addresses)
    return false;
  bool is_reached = false;
  for (const struct addrinfo *address = addresses; address; address = address->ai_next)
    is_reached |= leads_to(address, &listener);
  freeaddrinfo(addresses);
  return is_reached;
}
