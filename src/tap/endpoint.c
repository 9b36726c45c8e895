#include "tap/endpoint.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/mem.h"
#include "base/path.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { HIGHEST_PORT = 65535 };

static const struct {
  const char *name;
  unsigned usual_port;
} schemes[] = {
    [ENDPOINT_TCP] = {"tcp"}, [ENDPOINT_HTTP] = {"http", 80}, [ENDPOINT_HTTPS] = {"https", 443}};

/* Returns what follows the host, or NULL when there is no valid one. */
static const char *take_host(Endpoint *endpoint, const char *text) {
  bool has_brackets = text[0] == '[';
  const char *start = text + has_brackets;
  Str host = {start, strspn(start, has_brackets ? DIGITS LETTERS ":.%" : DIGITS LETTERS ".-_")};
  const char *end = start + host.size;
  if (host.size >= sizeof endpoint->host || (has_brackets && *end++ != ']'))
    return NULL;
  if (!host.size && *text != ':')
    return NULL;
  snprintf(endpoint->host, sizeof endpoint->host, "%.*s",
           STR_ARG(host.size ? host : STR("127.0.0.1")));
  return end;
}

/* Returns what follows the port, or NULL when there is no valid one. */
static const char *take_port(Endpoint *endpoint, const char *text) {
  if (*text != ':') {
    endpoint->port = schemes[endpoint->kind].usual_port;
    return endpoint->port ? text : NULL;
  }
  size_t digits = strspn(++text, DIGITS);
  unsigned long port = strtoul(text, NULL, 10);
  endpoint->port = (unsigned)port;
  return digits && port <= HIGHEST_PORT ? text + digits : NULL;
}

/* No message quotes the URL, which may hold a credential. */
static bool parse_authority(Endpoint *endpoint, const char *text, const char *flag,
                            Failure *failure) {
  if (memchr(text, '@', strcspn(text, "/?#")))
    return fail(failure, "%s takes no user or password: the client sends its own", flag);
  const char *rest = take_host(endpoint, text);
  rest = rest ? take_port(endpoint, rest) : NULL;
  if (rest && (!*rest || strcmp(rest, "/") == 0))
    return true;
  if (rest && strchr("/?#", *rest) && endpoint_is_http(endpoint))
    return fail(failure, "%s takes no path: give %s, and keep the path in the client's URL", flag,
                endpoint_url(endpoint).text);
  return fail(failure, "%s needs %s://HOST:PORT, with a port up to %d and IPv6 in brackets", flag,
              schemes[endpoint->kind].name, HIGHEST_PORT);
}

bool endpoint_parse(Endpoint *endpoint, const char *flag, Failure *failure) {
  const char *text = endpoint->text;
  size_t size = strspn(text, LETTERS);
  endpoint->kind = ENDPOINT_UNIX;
  if (!size || !str_starts_with(str_from(text + size), STR("://")))
    return true;
  for (EndpointKind kind = ENDPOINT_TCP; kind < COUNT_OF(schemes); kind++) {
    if (strlen(schemes[kind].name) == size && strncasecmp(text, schemes[kind].name, size) == 0) {
      endpoint->kind = kind;
      return parse_authority(endpoint, text + size + strlen("://"), flag, failure);
    }
  }
  return fail(failure, "%s takes a path, or tcp://, http:// or https://, but not %.*s://", flag,
              (int)size, text);
}

bool endpoint_lacks_scheme(const Endpoint *endpoint) {
  Endpoint tcp = {.kind = ENDPOINT_TCP};
  const char *rest = take_host(&tcp, endpoint->text);
  rest = rest ? take_port(&tcp, rest) : NULL;
  return endpoint->kind == ENDPOINT_UNIX && rest && !*rest;
}

const char *endpoint_program(const Endpoint *endpoint) {
  return endpoint->kind == ENDPOINT_UNIX ? path_name(endpoint->text) : schemes[endpoint->kind].name;
}

EndpointUrl endpoint_url(const Endpoint *endpoint) {
  EndpointUrl url;
  snprintf(url.text, sizeof url.text, strchr(endpoint->host, ':') ? "%s://[%s]:%u" : "%s://%s:%u",
           schemes[endpoint->kind].name, endpoint->host, endpoint->port);
  return url;
}
