#include "write/encode.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/base64.h"
#include "base/utf8.h"
#include "json/escape.h"

enum { FRAME_LEVELS = 100 };

RecordPrefix encode_prefix(int64_t time, Side side) {
  RecordPrefix prefix;
  prefix.size = (size_t)snprintf(prefix.text, sizeof prefix.text,
                                 "{\"t\":%" PRId64 ",\"direction\":\"%s\",", time, side_name(side));
  return prefix;
}

void encode_exchange_start(Buf *out, int64_t time, uint64_t exchange) {
  buf_printf(out, "{\"t\":%" PRId64 ",\"exchange\":%" PRIu64 ",", time, exchange);
}

size_t encode_cut_before(Str bytes, size_t size) {
  for (size_t back = 0; back < UTF8_MAX_BYTES; back++)
    if (!utf8_is_continuation(bytes.data[size - back]))
      return size - back;
  return size;
}

void encode_header(Buf *out, const WriterOptions *options, struct timespec started) {
  char date[32] = "";
  strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", gmtime_r(&started.tv_sec, &(struct tm){0}));
  buf_printf(out, "{\"magitap\":%d,\"started\":\"%s.%06ldZ\",\"program\":",
             options->http_decoder ? 2 : 1, date, started.tv_nsec / 1000);
  json_add_string(out, str_from(options->program));
  if (options->redact)
    buf_add(out, STR(",\"redacted\":true"));
  buf_add(out, STR("}\n"));
}

void encode_event(Buf *out, int64_t time, TapEvent event) {
  static const struct {
    const char *name, *value_name;
  } forms[] = {
      [TAP_STALL] = {"stall", "us"}, [TAP_EOF] = {"eof"},
      [TAP_BROKEN] = {"broken"},     [TAP_SIGNAL] = {"signal", "signal"},
      [TAP_EXIT] = {"exit", "code"}, [TAP_EXIT_SIGNAL] = {"exit", "signal"},
      [TAP_CLOSE] = {"close"},       [TAP_KILLED] = {"killed"},
  };
  buf_printf(out, "{\"t\":%" PRId64 ",\"event\":\"%s\"", time, forms[event.kind].name);
  if (event.side != SIDE_NONE)
    buf_printf(out, ",\"direction\":\"%s\"", side_name(event.side));
  if (forms[event.kind].value_name)
    buf_printf(out, ",\"%s\":%" PRId64, forms[event.kind].value_name, event.value);
  buf_add(out, STR("}\n"));
}

/* Whether `text` starts with an escape \uDXnn whose X is one of `digits`. */
static bool starts_with_surrogate(Str text, const char *digits) {
  return text.size > 3 && text.data[0] == '\\' && text.data[1] == 'u' &&
         (text.data[2] | ' ') == 'd' && strchr(digits, text.data[3] | ' ');
}

/* Half a pair is legal JSON, and common where JavaScript cuts a string, but jq stops at it. */
static bool has_lone_surrogate(Str json) {
  for (const char *escape; (escape = memchr(json.data, '\\', json.size));) {
    json = str_between(escape, json.data + json.size);
    if (starts_with_surrogate(json, "89ab") && !starts_with_surrogate(str_after(json, 6), "cdef"))
      return true;
    json = str_after(json, 2);
  }
  return false;
}

bool encode_fits_frame(JsonDoc *doc, Str body) {
  return body.size <= ENCODE_PAYLOAD_BYTES && json_scan(doc, body) == SCAN_OK &&
         doc->nodes->size == body.size && doc->nodes->depth <= FRAME_LEVELS && !doc->newlines &&
         !memchr(body.data, '\r', body.size) && !has_lone_surrogate(body);
}

void encode_frame(Buf *out, const RecordPrefix *prefix, Framing framing, Str body) {
  buf_add(out, (Str){prefix->text, prefix->size});
  if (framing != FRAMING_LINES) {
    buf_add(out, STR("\"framing\":\""));
    buf_add(out, str_from(framing_name(framing)));
    buf_add(out, STR("\","));
  }
  buf_add(out, STR("\"frame\":"));
  buf_add(out, body);
  buf_add(out, STR("}\n"));
}

void encode_bytes(Buf *out, const RecordPrefix *prefix, Str bytes) {
  buf_add(out, (Str){prefix->text, prefix->size});
  if (utf8_valid_size(bytes) == bytes.size) {
    buf_add(out, STR("\"text\":"));
    json_add_string(out, bytes);
  } else {
    buf_add(out, STR("\"base64\":\""));
    base64_encode(bytes, out);
    buf_add_char(out, '"');
  }
  buf_add(out, STR("}\n"));
}
