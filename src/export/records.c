#include "export/records.h"

#include <inttypes.h>

#include "base/mem.h"
#include "wire/flaw.h"
#include "wire/framer.h"
#include "wire/http.h"
#include "wire/rewrite.h"
#include "write/encode.h"
#include "json/compact.h"
#include "json/escape.h"

static bool is_event(const Item *item) {
  return item->value && item->kind != ITEM_FRAME;
}

static bool is_rewritten(const Item *item, Str key) {
  static const char *const contents[] = {"direction", "framing", "frame", "text", "base64"};
  for (size_t i = 0; !is_event(item) && i < COUNT_OF(contents); i++)
    if (str_is(key, contents[i]))
      return true;
  return str_is(key, "t") || (item_owner(item) && str_is(key, "conn"));
}

/* Each with a comma after it. */
static void add_own_members(Buf *out, const Item *item) {
  if (!item->record || item->is_foreign)
    return;
  Arena arena = {0};
  JSON_EACH (member, item->record) {
    if (is_rewritten(item, json_decoded_key(member, &arena)))
      continue;
    buf_printf(out, "\"%.*s\":", STR_ARG(json_raw_key(member)));
    json_add_compact(out, member);
    buf_add_char(out, ',');
  }
  arena_free(&arena);
}

void export_add_header(Buf *out, const InputFacts *facts) {
  buf_printf(out, "{\"magitap\":%d}\n", facts->is_http ? HTTP_TRACE_FORMAT : 1);
}

void export_start_record(Buf *out, const Item *item) {
  buf_add_char(out, '{');
  if (item->time != NO_TIME)
    buf_printf(out, "\"t\":%" PRId64 ",", item->time);
  if (item->side != SIDE_NONE && !is_event(item))
    buf_printf(out, "\"direction\":\"%s\",", side_name(item->side));
  if (item->is_foreign && item->http.exchange)
    buf_printf(out, "\"exchange\":%" PRIu32 ",", item->http.exchange);
  /* The reader finds the connections of HTTP anew. */
  if (item_owner(item) && !item->http.exchange) {
    buf_add(out, STR("\"conn\":"));
    json_add_string(out, item->conn);
    buf_add_char(out, ',');
  }
  if (item->is_foreign && flaw_is_placeholder(&item->flaw))
    buf_printf(out, "\"placeholder\":\"%s\",", item->flaw.detail);
  add_own_members(out, item);
}

void export_end_with_frame(Buf *out, Framing framing, Str body) {
  encode_frame(out, &(RecordPrefix){0}, framing == FRAMING_AUTO ? FRAMING_LINES : framing, body);
}

void export_end_with_bytes(Buf *out, Str bytes) {
  encode_bytes(out, &(RecordPrefix){0}, bytes);
}

void export_add_event(Buf *out, const Item *item) {
  export_start_record(out, item);
  out->size--; /* the last comma */
  buf_add(out, STR("}\n"));
}

/* A message that came in two reads must come out like one that came in one. */
static bool fits_frame_record(const Item *frame, JsonDoc *doc) {
  if (frame->text.size == 0)
    return true;
  Buf plain = {0};
  framer_add_message(&plain, frame->framing, json_text(frame->value));
  bool is_plain = str_equal(buf_str(&plain), frame->text);
  buf_free(&plain);
  return is_plain && encode_fits_frame(doc, json_text(frame->value));
}

void export_add_item(Buf *out, const Item *item, JsonDoc *doc) {
  if (is_event(item) && !item->is_derived)
    export_add_event(out, item);
  if (!item_is_traffic(item) && item->kind != ITEM_STDERR)
    return;
  export_start_record(out, item);
  if (item->kind == ITEM_FRAME && fits_frame_record(item, doc))
    export_end_with_frame(out, item->framing, json_text(item->value));
  else
    export_end_with_bytes(out, item->text);
}
