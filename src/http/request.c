#include "http/request.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/limits.h"
#include "base/mem.h"
#include "http/headers.h"
#include "http/refusal.h"
#include "tap/guard.h"
#include "tap/tcp_socket.h"
#include "tap/warn.h"

/* The buffer that libmicrohttpd makes for a body. It does not use that for chunks, and streams stay
 * open, so theirs is small. */
enum { BLOCK_BYTES = 64 << 10, STREAM_BLOCK_BYTES = 4 << 10 };

struct Request {
  HttpProxy *proxy;
  struct MHD_Connection *connection;
  uint64_t exchange; /* 0 until its head has come */
  Buf head;          /* as in an HttpPart, but with the target first until then */
  ClientWatch client;
  UpstreamRequest onward;
  Upstream *upstream; /* NULL unless the request is being sent there */
  UpstreamState state;
  int64_t received_size; /* of the request's body */
  bool has_whole_body;
  Buf last_piece; /* of that body */

  Refusal refusal; /* set when the proxy itself ends the exchange */
  int status;      /* 0 until the response's head has come */
  Buf response_fields;
  Buf unsent; /* of the response's body, from `unsent_start` */
  size_t unsent_start;
  bool has_sent_head, is_finished;
};

static const Refusal out_of_resources = {MHD_HTTP_SERVICE_UNAVAILABLE,
                                         "the proxy is out of memory or descriptors"};

/* ---- The journal. */

/* Returns whether the part is in the trace, and so may be passed on. */
static bool log_part(const Request *request, HttpPart part, Str bytes) {
  part.exchange = request->exchange;
  journal_add_http(request->proxy->log, part, bytes);
  return !request->proxy->is_stopping;
}

/* `status` is that of the proxy's own answer, or 0. */
static void finish(Request *request, CutBy cut_by, int status, const char *detail) {
  if (!request->is_finished)
    log_part(request, (HttpPart){.kind = HTTP_FINISH, .cut_by = cut_by, .status = (uint16_t)status},
             str_from(detail));
  request->is_finished = true;
}

/* Logs how the exchange has ended, if it has. That comes before the client has the last bytes, and
 * so before whatever it does next. */
static void note_end(Request *request) {
  if (request->is_finished)
    return;
  if (request->refusal.status) {
    finish(request, CUT_BY_RECORDER, request->has_sent_head ? 0 : request->refusal.status,
           request->refusal.reason);
  } else if (request->state == UPSTREAM_DONE) {
    log_part(request, (HttpPart){.kind = HTTP_BODY_END, .side = SIDE_BACKEND}, STR(""));
    finish(request, CUT_BY_NOBODY, 0, "");
  } else if (request->state == UPSTREAM_FAILED) {
    finish(request, CUT_BY_BACKEND, request->status ? 0 : MHD_HTTP_BAD_GATEWAY,
           upstream_problem(request->upstream));
  }
}

/* ---- From the server. */

static bool refuse(Request *request, Refusal refusal) {
  request->refusal = refusal;
  return false;
}

static bool take_head(void *context, int status, Str fields) {
  Request *request = context;
  if (!guard_add(&request->response_fields, fields))
    return refuse(request, out_of_resources);
  request->status = status;
  HttpPart part = {.kind = HTTP_HEAD, .side = SIDE_BACKEND, .status = (uint16_t)status};
  return log_part(request, part, fields);
}

static bool take_body(void *context, Str bytes) {
  Request *request = context;
  /* libmicrohttpd sends no response until it has the whole request. */
  if (!request->has_whole_body && request->unsent.size + bytes.size > LIMIT_HTTP_EARLY_BYTES)
    return refuse(request, (Refusal){MHD_HTTP_BAD_GATEWAY,
                                     "the server sent over 16 MiB before the request's end"});
  if (!guard_add(&request->unsent, bytes))
    return refuse(request, out_of_resources);
  return log_part(request, (HttpPart){.kind = HTTP_BODY, .side = SIDE_BACKEND}, bytes);
}

/* ---- From the client. */

Request *request_new(HttpProxy *proxy, const char *target) {
  Request *request = calloc(1, sizeof *request);
  if (request && headers_add_string(&request->head, target)) {
    request->proxy = proxy;
    return request;
  }
  free(request);
  return NULL;
}

static enum MHD_Result add_field(void *head, UNUSED enum MHD_ValueKind kind, const char *name,
                                 const char *value) {
  if (headers_add_string(head, name) && headers_add_string(head, value ? value : ""))
    return MHD_YES;
  buf_free(head);
  return MHD_NO;
}

/* Returns false for lack of memory. */
static bool gather_head(Request *request, const char *method) {
  Buf target = request->head;
  request->head = (Buf){0};
  bool has_start =
      headers_add_string(&request->head, method) && guard_add(&request->head, buf_str(&target));
  buf_free(&target);
  if (has_start)
    MHD_get_connection_values(request->connection, MHD_HEADER_KIND, add_field, &request->head);
  return has_start && request->head.size;
}

/* libmicrohttpd has checked the length, and refusal.c checks the coding. */
static int64_t declared_size(Str fields) {
  const char *length = headers_find(fields, "content-length");
  return headers_find(fields, "transfer-encoding") ? UPSTREAM_CHUNKED
         : length                                  ? strtoll(length, NULL, 10)
                                                   : UPSTREAM_NO_BODY;
}

bool request_begin(Request *request, struct MHD_Connection *connection, const char *method,
                   Upstream *upstream) {
  request->connection = connection;
  if (!gather_head(request, method))
    return false;
  HttpProxy *proxy = request->proxy;
  request->exchange = ++proxy->exchanges;
  request->client.fd =
      MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
  UpstreamRequest *onward = &request->onward;
  *onward = (UpstreamRequest){
      .fields = buf_str(&request->head), .client = &request->client, take_head, take_body, request};
  onward->method = http_head_next(&onward->fields).data;
  onward->target = http_head_next(&onward->fields).data;
  onward->body_size = declared_size(onward->fields);
  const char *host = headers_find(onward->fields, "host");
  onward->keeps_host = host && !host_names_proxy(host, &proxy->route->listen, request->client.fd);

  request->refusal = refusal_for(onward, proxy->route);
  if (!request->refusal.status) {
    request->upstream = upstream;
    if (!upstream || !upstream_begin(upstream, onward))
      request->refusal = out_of_resources;
  }
  request->state = request->refusal.status ? UPSTREAM_FAILED : UPSTREAM_BUSY;
  return log_part(request, (HttpPart){.kind = HTTP_HEAD, .side = SIDE_CLIENT},
                  buf_str(&request->head));
}

static bool end_body(Request *request, Str last_piece) {
  request->has_whole_body = true;
  if (!log_part(request, (HttpPart){.kind = HTTP_BODY_END, .side = SIDE_CLIENT}, STR("")))
    return false;
  if (request->state != UPSTREAM_BUSY)
    return true;
  if (!guard_add(&request->last_piece, last_piece))
    return false;
  request->state = upstream_send(request->upstream, buf_str(&request->last_piece), true);
  return true;
}

/* Once the server has answered or failed, the rest is only recorded. It must still be read, since
 * a client that is cut off while it sends may never look at the response. */
bool request_add_body(Request *request, Str piece) {
  if (!log_part(request, (HttpPart){.kind = HTTP_BODY, .side = SIDE_CLIENT}, piece))
    return false;
  request->received_size += (int64_t)piece.size;
  if (request->received_size == request->onward.body_size)
    return end_body(request, piece);
  if (request->state == UPSTREAM_BUSY)
    request->state = upstream_send(request->upstream, piece, false);
  return request->state != UPSTREAM_ABANDONED;
}

/* ---- To the client. */

/* libmicrohttpd calls this for each piece of the body, once it has sent the one before. */
static ssize_t give_body(void *context, UNUSED uint64_t position, char *buffer, size_t room) {
  Request *request = context;
  /* It holds the head back for the body to join, but a stream may be silent for long. */
  if (!request->has_sent_head && !request->unsent.size)
    tcp_socket_send_promptly(request->client.fd);
  request->has_sent_head = true;
  if (request->unsent_start == request->unsent.size)
    request->unsent_start = request->unsent.size = 0;
  while (!request->unsent.size && request->state == UPSTREAM_BUSY)
    request->state = upstream_receive(request->upstream);
  note_end(request);
  if (request->proxy->is_stopping)
    return MHD_CONTENT_READER_END_WITH_ERROR;
  size_t size = MIN_OF(room, request->unsent.size - request->unsent_start);
  if (!size)
    return request->state == UPSTREAM_DONE ? MHD_CONTENT_READER_END_OF_STREAM
                                           : MHD_CONTENT_READER_END_WITH_ERROR;
  memcpy(buffer, request->unsent.data + request->unsent_start, size);
  request->unsent_start += size;
  return (ssize_t)size;
}

static struct MHD_Response *new_response(Request *request, Str fields) {
  int64_t size = declared_size(fields);
  /* One that is here already goes out in a single write. */
  if (request->state == UPSTREAM_DONE && size == (int64_t)request->unsent.size)
    return MHD_create_response_from_buffer(request->unsent.size, request->unsent.data,
                                           MHD_RESPMEM_PERSISTENT);
  return MHD_create_response_from_callback(size < 0 ? MHD_SIZE_UNKNOWN : (uint64_t)size,
                                           size < 0 ? STREAM_BLOCK_BYTES : BLOCK_BYTES, give_body,
                                           request, NULL);
}

static bool queue(const Request *request, int status, struct MHD_Response *response) {
  bool is_queued = MHD_queue_response(request->connection, (unsigned)status, response) == MHD_YES;
  MHD_destroy_response(response);
  return is_queued;
}

static bool pass_response_on(Request *request) {
  Str fields = buf_str(&request->response_fields);
  const char *type = headers_find(fields, "content-type");
  Str stream_type = STR("text/event-stream");
  request->client.has_stream = type && strncasecmp(type, stream_type.data, stream_type.size) == 0;
  struct MHD_Response *response = new_response(request, fields);
  if (!response)
    return false;
  /* libmicrohttpd would end even a response that has no body with a last chunk, which the client
   * takes for the start of the next. Without chunks, it closes the connection instead. */
  bool is_bodiless =
      request->status == MHD_HTTP_NOT_MODIFIED || strcmp(request->onward.method, "HEAD") == 0;
  if (is_bodiless && declared_size(fields) < 0)
    MHD_set_response_options(response, MHD_RF_HTTP_VERSION_1_0_ONLY, MHD_RO_END);
  Header header;
  for (Str rest = fields; headers_next(&rest, &header);)
    if (!header_is_hop_by_hop(header, fields)) /* libmicrohttpd takes no empty value */
      MHD_add_response_header(response, header.name, *header.value ? header.value : " ");
  return queue(request, request->status, response);
}

static bool answer_with_error(const Request *request, int status, const char *reason) {
  char text[512];
  snprintf(text, sizeof text, "magitap: %.400s\n", reason);
  struct MHD_Response *response =
      MHD_create_response_from_buffer(strlen(text), text, MHD_RESPMEM_MUST_COPY);
  if (!response)
    return false;
  MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, "text/plain; charset=utf-8");
  return queue(request, status, response);
}

bool request_respond(Request *request) {
  if (!request->has_whole_body && !end_body(request, STR("")))
    return false;
  request->client.watches_input = true;
  while (!request->status && request->state == UPSTREAM_BUSY)
    request->state = upstream_receive(request->upstream);
  note_end(request);
  HttpProxy *proxy = request->proxy;
  if (request->state == UPSTREAM_ABANDONED || proxy->is_stopping)
    return false;
  if (request->refusal.status)
    return answer_with_error(request, request->refusal.status, request->refusal.reason);
  bool was_failing = atomic_exchange(&proxy->is_failing, !request->status);
  if (request->status)
    return pass_response_on(request);
  const char *problem = upstream_problem(request->upstream);
  if (!was_failing)
    tap_say("error: no answer from %s: %s", proxy->route->connect.text, problem);
  return answer_with_error(request, MHD_HTTP_BAD_GATEWAY, problem);
}

void request_end(Request *request, bool is_answered) {
  /* A server that answers early may still be owed the end of the request. */
  while (is_answered && request->state == UPSTREAM_BUSY)
    request->state = upstream_receive(request->upstream);
  if (is_answered)
    note_end(request);
  if (request->upstream)
    upstream_end(request->upstream);
  if (request->exchange)
    finish(request, request->proxy->is_stopping ? CUT_BY_RECORDER : CUT_BY_CLIENT, 0, "");
  buf_free(&request->head);
  buf_free(&request->last_piece);
  buf_free(&request->response_fields);
  buf_free(&request->unsent);
  free(request);
}
