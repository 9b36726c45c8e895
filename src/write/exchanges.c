#include "write/exchanges.h"

#include <ctype.h>

#include "base/map.h"
#include "secrets/secrets.h"
#include "wire/http_credentials.h"
#include "write/body.h"
#include "json/escape.h"

typedef struct {
  Buf pending; /* the bytes so far of a head or a finish */
  KnownCredentials known;
  Body request, response;
  bool is_begun; /* its request is in the trace */
} OpenExchange;

struct ExchangeWriter {
  BodyOutput output;
  Map open; /* of OpenExchange, by number */
  Buf text; /* working memory */
};

ExchangeWriter *exchanges_new(Compressor *compressor, const ContentDecoder *decoder,
                              const HttpTerms *terms, Redactor *redactor) {
  ExchangeWriter *exchanges = MEM_NEW(ExchangeWriter);
  exchanges->output = (BodyOutput){compressor, decoder, terms, redactor};
  return exchanges;
}

static void forget(ExchangeWriter *exchanges, MapEntry *entry) {
  OpenExchange *exchange = map_block(entry);
  buf_free(&exchange->pending);
  credentials_free(&exchange->known);
  body_free(&exchange->request);
  body_free(&exchange->response);
  map_remove(&exchanges->open, entry);
}

void exchanges_free(ExchangeWriter *exchanges) {
  if (!exchanges)
    return;
  while (exchanges->open.oldest)
    forget(exchanges, exchanges->open.oldest);
  map_free(&exchanges->open);
  json_doc_free(&exchanges->output.doc);
  buf_free(&exchanges->output.decoded);
  buf_free(&exchanges->text);
  free(exchanges);
}

/* Empties `buf` first. */
static Str lower_case(Buf *buf, Str text) {
  buf->size = 0;
  char *lower = buf_reserve(buf, text.size);
  for (; buf->size < text.size; buf->size++)
    lower[buf->size] = (char)tolower((unsigned char)text.data[buf->size]);
  return buf_str(buf);
}

static Str without_parameters(Str type) {
  const char *semicolon = str_find(type, STR(";"));
  return str_trim(semicolon ? str_between(type.data, semicolon) : type);
}

static void add_masked_string(ExchangeWriter *exchanges, Buf *text) {
  if (exchanges->output.redactor)
    secrets_mask_all(text->data, text->size);
  json_add_string(&exchanges->output.compressor->text, text->size ? buf_str(text) : STR(""));
}

/* Gives a map from each header's name to a Buf, which holds its values as they may be stored. */
static Map gather_headers(ExchangeWriter *exchanges, KnownCredentials *known, Str head) {
  Map headers = {0};
  while (head.size) {
    Str name = lower_case(&exchanges->text, http_head_next(&head));
    Str value = http_head_next(&head);
    Buf *values = MAP_PUT(&headers, name, Buf);
    if (values->size)
      buf_add(values, STR(", "));
    http_add_header_value(values, name, value);
    credentials_note_header(known, name, value);
  }
  return headers;
}

/* Ends the record of a head, and begins its body. */
static void write_headers(ExchangeWriter *exchanges, OpenExchange *exchange, Body *body, Str head) {
  Buf *out = &exchanges->output.compressor->text;
  Map headers = gather_headers(exchanges, &exchange->known, head);
  buf_add(out, STR(",\"headers\":{"));
  for (MapEntry *entry = headers.oldest; entry; entry = entry->newer) {
    Str name = map_key(entry);
    Buf *value = map_block(entry);
    if (str_is(name, "content-type"))
      lower_case(&body->type, without_parameters(buf_str(value)));
    else if (str_is(name, "content-encoding"))
      lower_case(&body->encoding, buf_str(value));
    credentials_hide_in_header(&exchange->known, value);
    if (entry->older)
      buf_add_char(out, ',');
    json_add_string(out, name);
    buf_add_char(out, ':');
    add_masked_string(exchanges, value);
    buf_free(value);
  }
  buf_add(out, STR("}}\n"));
  map_free(&headers);
  body_begin(body);
}

static void write_head(ExchangeWriter *exchanges, OpenExchange *exchange, HttpPart part, Str head) {
  Buf *out = &exchanges->output.compressor->text;
  Body *body = part.side == SIDE_CLIENT ? &exchange->request : &exchange->response;
  *body = (Body){&exchanges->output, &exchange->known, part.exchange, part.side, part.status};
  encode_exchange_start(out, exchanges->output.time, part.exchange);
  if (part.side == SIDE_CLIENT) {
    exchange->is_begun = true;
    buf_add(out, STR("\"event\":\"request\",\"method\":"));
    json_add_string(out, http_head_next(&head));
    buf_add(out, STR(",\"path\":"));
    Str target = http_head_next(&head);
    credentials_note_target(&exchange->known, target);
    exchanges->text.size = 0;
    http_add_path(&exchanges->text, target);
    add_masked_string(exchanges, &exchanges->text);
  } else {
    buf_printf(out, "\"event\":\"response\",\"status\":%d", part.status);
  }
  write_headers(exchanges, exchange, body, head);
}

static void write_finish(ExchangeWriter *exchanges, OpenExchange *exchange, HttpPart part,
                         Str detail) {
  static const char *const names[] = {
      [CUT_BY_CLIENT] = "client", [CUT_BY_BACKEND] = "backend", [CUT_BY_RECORDER] = "recorder"};
  body_end(&exchange->request, false);
  body_end(&exchange->response, false);
  Buf *out = &exchanges->output.compressor->text;
  encode_exchange_start(out, exchanges->output.time, exchange->request.exchange);
  buf_add(out, STR("\"event\":\"finish\""));
  if (part.cut_by)
    buf_printf(out, ",\"by\":\"%s\"", names[part.cut_by]);
  if (part.status)
    buf_printf(out, ",\"status\":%d", part.status);
  if (detail.size) {
    buf_add(out, STR(",\"detail\":"));
    json_add_string(out, detail);
  }
  buf_add(out, STR("}\n"));
}

static void add_to_body(OpenExchange *exchange, HttpPart part, Str bytes) {
  Body *body = part.side == SIDE_CLIENT ? &exchange->request : &exchange->response;
  /* The answer to credentials holds new ones, or an error that may quote the old. */
  body->has_credentials |= exchange->request.has_credentials;
  if (part.kind == HTTP_BODY)
    body_add(body, bytes);
  else
    body_end(body, true);
}

void exchanges_add(ExchangeWriter *exchanges, int64_t time, HttpPart part, Str bytes) {
  exchanges->output.time = time;
  Str key = {(const char *)&part.exchange, sizeof part.exchange};
  MapEntry *entry = map_obtain(&exchanges->open, key, sizeof(OpenExchange));
  OpenExchange *exchange = map_block(entry);
  if (part.kind == HTTP_BODY || part.kind == HTTP_BODY_END) {
    add_to_body(exchange, part, bytes);
    return;
  }
  if (part.has_more || exchange->pending.size) {
    buf_add(&exchange->pending, bytes);
    bytes = buf_str(&exchange->pending);
  }
  if (part.has_more)
    return;
  if (part.kind == HTTP_HEAD) {
    write_head(exchanges, exchange, part, bytes);
    buf_free(&exchange->pending);
  } else {
    write_finish(exchanges, exchange, part, bytes);
    forget(exchanges, entry);
  }
  compressor_commit(exchanges->output.compressor);
}

void exchanges_cut_all(ExchangeWriter *exchanges, int64_t time) {
  exchanges->output.time = time;
  for (MapEntry *entry; (entry = exchanges->open.oldest); forget(exchanges, entry)) {
    OpenExchange *exchange = map_block(entry);
    if (exchange->is_begun)
      write_finish(exchanges, exchange, (HttpPart){.cut_by = CUT_BY_RECORDER}, STR(""));
  }
}
