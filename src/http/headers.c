#include "http/headers.h"

#include <netdb.h>
#include <strings.h>
#include <sys/socket.h>

#include "base/mem.h"
#include "tap/guard.h"
#include "write/http_part.h"

bool headers_add_string(Buf *head, const char *text) {
  return guard_add(head, (Str){text, strlen(text) + 1});
}

bool headers_next(Str *fields, Header *header) {
  if (!fields->size)
    return false;
  header->name = http_head_next(fields).data;
  header->value = http_head_next(fields).data;
  return true;
}

static bool is_same_word(Str text, const char *word) {
  return strlen(word) == text.size && strncasecmp(text.data, word, text.size) == 0;
}

bool header_is(Header header, const char *name) {
  return strcasecmp(header.name, name) == 0;
}

const char *headers_find(Str fields, const char *name) {
  for (Header header; headers_next(&fields, &header);)
    if (header_is(header, name))
      return header.value;
  return NULL;
}

static bool list_has(const char *list, const char *word) {
  for (size_t size; *(list += strspn(list, ", \t")); list += size) {
    size = strcspn(list, ", \t");
    if (is_same_word((Str){list, size}, word))
      return true;
  }
  return false;
}

bool header_is_hop_by_hop(Header header, Str fields) {
  static const char *const names[] = {
      "connection", "keep-alive", "proxy-connection",  "proxy-authorization", "te",
      "trailer",    "upgrade",    "transfer-encoding", "content-length"};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (header_is(header, names[i]))
      return true;
  /* A client must not be able to take these two from the server's checks. */
  if (header_is(header, "host") || header_is(header, "origin"))
    return false;
  for (Header other; headers_next(&fields, &other);)
    if (header_is(other, "connection") && list_has(other.value, header.name))
      return true;
  return false;
}

/* Empty unless `host` is a name or a bracketed address, and then at most a port. */
static Str without_port(const char *host) {
  bool has_brackets = host[0] == '[';
  Str name = {host + has_brackets, strcspn(host + has_brackets, has_brackets ? "]" : ":")};
  const char *rest = name.data + name.size;
  if (has_brackets && *rest++ != ']')
    return STR("");
  if (*rest == ':')
    rest += 1 + strspn(rest + 1, "0123456789");
  return *rest ? STR("") : name;
}

static bool is_local_address(Str name, int fd) {
  struct sockaddr_storage address;
  socklen_t size = sizeof address;
  char text[NI_MAXHOST];
  if (getsockname(fd, (struct sockaddr *)&address, &size) != 0 ||
      getnameinfo((struct sockaddr *)&address, size, text, sizeof text, NULL, 0, NI_NUMERICHOST))
    return false;
  Str ipv4_in_ipv6 = STR("::ffff:");
  return is_same_word(
      name, text + (str_starts_with(str_from(text), ipv4_in_ipv6) ? ipv4_in_ipv6.size : 0));
}

bool host_names_proxy(const char *host, const Endpoint *listen, int fd) {
  Str name = without_port(host);
  return is_same_word(name, listen->host) || is_same_word(name, "localhost") ||
         is_same_word(name, "127.0.0.1") || is_same_word(name, "::1") || is_local_address(name, fd);
}
