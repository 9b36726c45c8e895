#include "http/refusal.h"

#include <microhttpd.h>
#include <strings.h>

#include "http/headers.h"

/* The server might see a line end, or a name, where libmicrohttpd saw none. */
static bool is_ambiguous(const UpstreamRequest *request) {
  size_t hosts = 0;
  Str fields = request->fields;
  for (Header header; headers_next(&fields, &header);) {
    hosts += header_is(header, "host");
    if (!*header.name || strpbrk(header.name, "\r\n\t ;") || strpbrk(header.value, "\r\n"))
      return true;
  }
  return hosts > 1 || strpbrk(request->method, "\r\n\t ") || strpbrk(request->target, "\r\n\t ");
}

static bool has_unknown_coding(Str fields) {
  for (Header header; headers_next(&fields, &header);)
    if (header_is(header, "transfer-encoding") && strcasecmp(header.value, "chunked") != 0)
      return true;
  return false;
}

Refusal refusal_for(const UpstreamRequest *request, const Route *route) {
  if (strcmp(request->method, "CONNECT") == 0 ||
      (request->target[0] != '/' && strcmp(request->target, "*") != 0))
    return (Refusal){MHD_HTTP_BAD_REQUEST,
                     "this is a reverse proxy: use its address as the server's URL"};
  if (is_ambiguous(request))
    return (Refusal){MHD_HTTP_BAD_REQUEST, "the request's head is malformed"};
  if (has_unknown_coding(request->fields))
    return (Refusal){MHD_HTTP_NOT_IMPLEMENTED, "the only transfer coding is chunked"};
  /* A web page can point a name of its own at the proxy (DNS rebinding). A plain server gets that
   * name and judges it. One behind TLS need not look, since its certificate would have stopped the
   * browser, so there the proxy has to refuse. */
  if (request->keeps_host && route->connect.kind == ENDPOINT_HTTPS)
    return (Refusal){MHD_HTTP_FORBIDDEN, "the Host header names neither localhost nor the proxy"};
  return (Refusal){0};
}
