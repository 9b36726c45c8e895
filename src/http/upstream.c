#include "http/upstream.h"

#include <curl/curl.h>
#include <poll.h>
#include <stdlib.h>

#include "base/limits.h"
#include "base/mem.h"
#include "http/headers.h"
#include "tap/guard.h"

enum {
  READ_BYTES = 64 << 10,
  /* Only connecting has a time limit: a stream may be silent for as long as both ends like. */
  CONNECT_SECONDS = 30,
  /* Node and uvicorn close a connection after 5 idle seconds, and a request sent at that moment
   * would be lost. */
  IDLE_SECONDS = 3,
  LONGEST_POLL_MS = 60000,
};

struct Upstream {
  CURLM *multi; /* holds the open connection */
  CURL *easy;
  curl_socket_t kept; /* that connection between requests, or CURL_SOCKET_BAD */
  char error[CURL_ERROR_SIZE];

  const UpstreamRequest *request; /* NULL between requests */
  struct curl_slist *headers;
  UpstreamState state;
  const char *problem;
  Str piece; /* what libcurl has yet to take of the body */
  size_t head_size;
  bool is_last_piece, is_paused, is_sent, has_head, has_news;
};

bool upstream_prepare(void) {
  return curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
}

static size_t give_body(char *buffer, size_t unit, size_t count, void *context) {
  Upstream *upstream = context;
  upstream->is_paused = !upstream->piece.size && !upstream->is_last_piece;
  if (!upstream->piece.size)
    return upstream->is_paused ? CURL_READFUNC_PAUSE : 0;
  size_t size = MIN_OF(unit * count, upstream->piece.size);
  memcpy(buffer, upstream->piece.data, size);
  upstream->piece = str_after(upstream->piece, size);
  return size;
}

static bool report_head(Upstream *upstream, int status) {
  Buf fields = {0};
  bool has_memory = true;
  for (struct curl_header *header = NULL;
       has_memory && (header = curl_easy_nextheader(upstream->easy, CURLH_HEADER, -1, header));) {
    /* libcurl 7 leaves the line's end in an empty value. */
    const char *value = header->value + strspn(header->value, "\r\n");
    has_memory = headers_add_string(&fields, header->name) && headers_add_string(&fields, value);
  }
  upstream->has_head = upstream->has_news = true;
  const UpstreamRequest *request = upstream->request;
  bool goes_on = has_memory && request->on_head(request->context, status, buf_str(&fields));
  buf_free(&fields);
  return goes_on;
}

/* libcurl keeps the headers. This only notices the empty line after those of a final response. */
static size_t take_header_line(const char *line, size_t unit, size_t count, void *context) {
  Upstream *upstream = context;
  upstream->head_size += unit * count;
  if (upstream->head_size > LIMIT_HTTP_HEAD_BYTES) {
    upstream->problem = "the response's headers are over 32 KiB";
    return 0;
  }
  long status = 0;
  if (!upstream->has_head && (line[0] == '\r' || line[0] == '\n'))
    curl_easy_getinfo(upstream->easy, CURLINFO_RESPONSE_CODE, &status);
  return status < 200 || report_head(upstream, (int)status) ? unit * count : 0;
}

static size_t take_body(const char *bytes, size_t unit, size_t count, void *context) {
  Upstream *upstream = context;
  const UpstreamRequest *request = upstream->request;
  upstream->has_news = true;
  /* A body after an interim response alone, such as 101, is not HTTP any more. */
  if (!upstream->has_head)
    upstream->problem = "the server switched to another protocol";
  return upstream->has_head && request->on_body(request->context, (Str){bytes, unit * count})
             ? unit * count
             : 0;
}

/* When a kept connection closes without an answer, libcurl sends the request again. The server may
 * have acted on it, and the trace would show it once, so that choice is left to the client. */
static int forbid_resending(void *context, UNUSED char *server_address, UNUSED char *own_address,
                            UNUSED int server_port, UNUSED int own_port) {
  Upstream *upstream = context;
  if (upstream->is_sent)
    upstream->problem = "the server closed the connection without an answer";
  upstream->is_sent = true;
  return upstream->problem ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

static void set_trust(CURL *easy, const char *ca_file) {
  if (ca_file) {
    curl_easy_setopt(easy, CURLOPT_CAINFO, ca_file);
    curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
  } else if (curl_version_info(CURLVERSION_NOW)->capath) {
    /* The system's folder of authorities is read on demand. Its bundle of the same ones would be
     * parsed whole for each connection. */
    curl_easy_setopt(easy, CURLOPT_CAINFO, NULL);
  }
}

/* By default libcurl verifies certificates, follows no redirect, keeps no cookie and decodes no
 * content. */
static bool set_up(Upstream *upstream, const Route *route) {
  CURL *easy = upstream->easy;
  /* HTTP/2 would read ahead of a slow client by its whole window. */
  curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
  curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, (long)READ_BYTES);
  curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
  curl_easy_setopt(easy, CURLOPT_MAXAGE_CONN, (long)IDLE_SECONDS);
  curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, upstream->error);
  curl_easy_setopt(easy, CURLOPT_READFUNCTION, give_body);
  curl_easy_setopt(easy, CURLOPT_READDATA, upstream);
  curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, take_header_line);
  curl_easy_setopt(easy, CURLOPT_HEADERDATA, upstream);
  curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, take_body);
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, upstream);
  curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, forbid_resending);
  curl_easy_setopt(easy, CURLOPT_PREREQDATA, upstream);
  set_trust(easy, route->ca_file);
  /* An empty proxy overrides http_proxy and its like. */
  return curl_easy_setopt(easy, CURLOPT_PROXY, "") == CURLE_OK &&
         curl_easy_setopt(easy, CURLOPT_URL, endpoint_url(&route->connect).text) == CURLE_OK;
}

Upstream *upstream_new(const Route *route) {
  Upstream *upstream = malloc(sizeof *upstream);
  if (!upstream)
    return NULL;
  *upstream = (Upstream){curl_multi_init(), curl_easy_init(), CURL_SOCKET_BAD};
  if (upstream->multi && upstream->easy && set_up(upstream, route))
    return upstream;
  upstream_free(upstream);
  return NULL;
}

void upstream_free(Upstream *upstream) {
  if (!upstream)
    return;
  upstream_end(upstream);
  curl_easy_cleanup(upstream->easy);
  curl_multi_cleanup(upstream->multi);
  free(upstream);
}

static bool add_line(Upstream *upstream, const char *line) {
  struct curl_slist *headers = curl_slist_append(upstream->headers, line);
  if (headers)
    upstream->headers = headers;
  return headers;
}

static bool is_passed_on(const UpstreamRequest *request, Header header) {
  /* libmicrohttpd has answered an Expect already. */
  return !header_is_hop_by_hop(header, request->fields) && !header_is(header, "expect") &&
         (request->keeps_host || !header_is(header, "host"));
}

/* To libcurl, "Name;" is a header with an empty value, and "Name:" stops it adding its own. */
static bool list_headers(Upstream *upstream, const UpstreamRequest *request) {
  Buf line = {0};
  bool has_memory = true;
  Str fields = request->fields;
  for (Header header; has_memory && headers_next(&fields, &header); line.size = 0)
    has_memory = !is_passed_on(request, header) ||
                 (guard_add(&line, str_from(header.name)) &&
                  guard_add(&line, *header.value ? STR(": ") : STR(";")) &&
                  headers_add_string(&line, header.value) && add_line(upstream, line.data));
  buf_free(&line);
  return has_memory && add_line(upstream, "Accept:") && add_line(upstream, "Content-Type:") &&
         add_line(upstream, "Expect:");
}

/* CURLOPT_CUSTOMREQUEST changes only the word. These tell libcurl which bodies there are. */
static void set_bodies(CURL *easy, const UpstreamRequest *request) {
  curl_easy_setopt(easy, CURLOPT_HTTPGET, 1L);
  if (strcmp(request->method, "HEAD") == 0) {
    curl_easy_setopt(easy, CURLOPT_NOBODY, 1L);
  } else if (request->body_size != UPSTREAM_NO_BODY) {
    curl_easy_setopt(easy, CURLOPT_POST, 1L);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body_size);
  }
}

/* An idle connection that has input is being closed by the server. libcurl 7 misses that under TLS,
 * where an alert comes first, and would lose the next request. False for lack of memory. */
static bool drop_if_closing(Upstream *upstream) {
  if (poll(&(struct pollfd){upstream->kept, POLLIN}, 1, 0) <= 0)
    return true;
  CURLM *fresh = curl_multi_init();
  if (fresh) {
    curl_multi_cleanup(upstream->multi);
    upstream->multi = fresh;
  }
  return fresh;
}

bool upstream_begin(Upstream *upstream, const UpstreamRequest *request) {
  CURL *easy = upstream->easy;
  if (!drop_if_closing(upstream))
    return false;
  *upstream = (Upstream){upstream->multi, easy, CURL_SOCKET_BAD, .request = request};
  set_bodies(easy, request);
  /* The target is sent as it is, and has no say in where libcurl connects. */
  return list_headers(upstream, request) &&
         curl_easy_setopt(easy, CURLOPT_HTTPHEADER, upstream->headers) == CURLE_OK &&
         curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method) == CURLE_OK &&
         curl_easy_setopt(easy, CURLOPT_REQUEST_TARGET, request->target) == CURLE_OK &&
         curl_multi_add_handle(upstream->multi, easy) == CURLM_OK;
}

static void fail_with(Upstream *upstream, const char *problem) {
  upstream->state = UPSTREAM_FAILED;
  if (!upstream->problem)
    upstream->problem = problem;
}

/* Does what can be done without waiting. */
static void perform(Upstream *upstream) {
  int count;
  CURLMcode code = curl_multi_perform(upstream->multi, &count);
  const CURLMsg *end = count ? NULL : curl_multi_info_read(upstream->multi, &count);
  if (code != CURLM_OK)
    fail_with(upstream, curl_multi_strerror(code));
  else if (end && end->data.result != CURLE_OK)
    fail_with(upstream, *upstream->error ? upstream->error : curl_easy_strerror(end->data.result));
  else if (end && !upstream->has_head)
    fail_with(upstream, "the server gave no final response");
  else if (end)
    upstream->state = UPSTREAM_DONE;
}

static void wait_for_peers(Upstream *upstream) {
  ClientWatch *client = upstream->request->client;
  struct curl_waitfd watched = {client->fd, client->watches_input ? CURL_WAIT_POLLIN : 0};
  CURLMcode code = curl_multi_poll(upstream->multi, &watched, 1, LONGEST_POLL_MS, NULL);
  if (code != CURLM_OK)
    fail_with(upstream, curl_multi_strerror(code));
  else if ((watched.revents || !client->watches_input) && client_has_gone(client))
    upstream->state = UPSTREAM_ABANDONED;
}

static UpstreamState run_until(Upstream *upstream, const bool *condition) {
  while (upstream->state == UPSTREAM_BUSY) {
    perform(upstream);
    if (upstream->state != UPSTREAM_BUSY || *condition)
      break;
    wait_for_peers(upstream);
  }
  return upstream->state;
}

UpstreamState upstream_send(Upstream *upstream, Str piece, bool is_last) {
  upstream->piece = piece;
  upstream->is_last_piece = is_last;
  if (upstream->is_paused && upstream->state == UPSTREAM_BUSY) {
    upstream->is_paused = false;
    curl_easy_pause(upstream->easy, CURLPAUSE_CONT);
  }
  /* libcurl asks for more, and is paused, only when it has sent all of this. */
  return is_last ? upstream->state : run_until(upstream, &upstream->is_paused);
}

UpstreamState upstream_receive(Upstream *upstream) {
  upstream->has_news = false;
  return run_until(upstream, &upstream->has_news);
}

const char *upstream_problem(const Upstream *upstream) {
  return upstream->problem;
}

void upstream_end(Upstream *upstream) {
  if (!upstream->request)
    return;
  if (upstream->state == UPSTREAM_DONE)
    curl_easy_getinfo(upstream->easy, CURLINFO_ACTIVESOCKET, &upstream->kept);
  curl_multi_remove_handle(upstream->multi, upstream->easy);
  curl_slist_free_all(upstream->headers);
  upstream->request = NULL;
}
