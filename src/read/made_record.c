#include "read/made_record.h"

#include <inttypes.h>

void made_begin(MadeRecord *made, uint32_t exchange, int64_t time, Location start) {
  made->text.size = made->parts.count = 0;
  made_mark(made, start, false);
  buf_printf(&made->text, "{\"exchange\":%" PRIu32, exchange);
  if (time != NO_TIME)
    buf_printf(&made->text, ",\"t\":%" PRId64, time);
}

void made_mark(MadeRecord *made, Location start, bool is_copied) {
  VEC_PUSH(&made->parts, (SourcePart){made->text.size, start, is_copied});
}

bool made_end(MadeRecord *made, Record *record) {
  buf_add_char(&made->text, '}');
  JsonDoc *doc = &made->doc;
  if (json_scan(doc, buf_str(&made->text)) > SCAN_BAD_UTF8)
    return false;
  made->map = (SourceMap){made->parts.items, made->parts.count};
  *record = (Record){.node = doc->nodes,
                     .source = buf_str(&made->text),
                     .start = made->parts.items->start,
                     .map = &made->map,
                     .repeated = doc->repeated,
                     .bad_utf8 = doc->problem_at};
  record_parse(record, &made->bytes);
  record->is_pretty = doc->newlines > 0;
  return true;
}

void made_free(MadeRecord *made) {
  buf_free(&made->text);
  VEC_FREE(&made->parts);
  json_doc_free(&made->doc);
  buf_free(&made->bytes);
}
