#include "wire/rewrite.h"

#include <inttypes.h>
#include <strings.h>

#include "wire/framer.h"
#include "json/compact.h"

enum { PREFIX_SIZE = 4, MAX_LENGTH_DIGITS = 15 };

/* Empty when the header declares no length. */
static Str length_digits(Str head) {
  Str name = STR("content-length:");
  while (head.size >= name.size && strncasecmp(head.data, name.data, name.size) != 0)
    head = str_after(head, 1);
  if (head.size < name.size)
    return (Str){0};
  Str value = str_trim(str_after(head, name.size));
  size_t size = 0;
  while (size < value.size && char_is_digit(value.data[size]))
    size++;
  return (Str){value.data, size <= MAX_LENGTH_DIGITS ? size : 0};
}

static void add_header(Buf *out, Str head, int64_t growth) {
  Str digits = length_digits(head);
  if (digits.size == 0) {
    buf_add(out, head);
    return;
  }
  int64_t length = 0;
  for (size_t i = 0; i < digits.size; i++)
    length = length * 10 + (digits.data[i] - '0');
  buf_add(out, str_between(head.data, digits.data));
  buf_printf(out, "%" PRId64, length + growth);
  buf_add(out, str_between(digits.data + digits.size, head.data + head.size));
}

static void add_prefix(Buf *out, Str head, int64_t growth) {
  uint32_t length = 0;
  for (size_t i = 0; i < PREFIX_SIZE; i++)
    length = length << 8 | (unsigned char)head.data[i];
  length += (uint32_t)growth;
  for (int shift = 24; shift >= 0; shift -= 8)
    buf_add_char(out, (char)(length >> shift));
  buf_add(out, str_after(head, PREFIX_SIZE));
}

/* What came before the JSON of a frame that has its `text`. */
static Str head_of(const Item *frame) {
  return str_between(frame->text.data, frame->value->text);
}

void item_add_wire_with(Buf *out, const Item *frame, Str body) {
  if (frame->text.size == 0) {
    framer_add_message(out, frame->framing, body);
    return;
  }
  Str head = head_of(frame);
  int64_t growth = (int64_t)body.size - (int64_t)frame->value->size;
  if (growth && frame->framing == FRAMING_CONTENT_LENGTH)
    add_header(out, head, growth);
  else if (growth && frame->framing == FRAMING_U32BE && head.size >= PREFIX_SIZE)
    add_prefix(out, head, growth);
  else
    buf_add(out, head);
  buf_add(out, body);
  buf_add(out, str_after(frame->text, head.size + frame->value->size));
}

void item_add_wire(Buf *out, const Item *item) {
  if (item->kind != ITEM_FRAME || item->text.size) {
    buf_add(out, item->text);
    return;
  }
  Buf compact = {0};
  if (item->is_pretty)
    json_add_compact(&compact, item->value);
  item_add_wire_with(out, item, item->is_pretty ? buf_str(&compact) : json_text(item->value));
  buf_free(&compact);
}

Item rewriter_replace(Rewriter *rewriter, const Item *frame, Str body) {
  Item changed = *frame;
  Buf *bytes = &rewriter->bytes;
  bytes->size = 0;
  size_t tail_size = 0;
  if (frame->text.size) {
    item_add_wire_with(bytes, frame, body);
    changed.text = buf_str(bytes);
    tail_size = frame->text.size - head_of(frame).size - frame->value->size;
  } else {
    buf_add(bytes, body);
  }
  json_scan(&rewriter->doc, (Str){bytes->data + bytes->size - tail_size - body.size, body.size});
  changed.value = rewriter->doc.nodes;
  changed.size = body.size;
  changed.value_is_in_source = changed.is_pretty = false;
  if (changed.value->span != frame->value->span)
    changed.flaw = (Flaw){0};
  else if (frame->flaw.at)
    changed.flaw.at = changed.value + (frame->flaw.at - frame->value);
  return changed;
}

Item rewriter_compact(Rewriter *rewriter, const Item *item) {
  if (!item->is_pretty)
    return *item;
  Buf body = {0};
  json_add_compact(&body, item->value);
  Item compact = rewriter_replace(rewriter, item, buf_str(&body));
  buf_free(&body);
  return compact;
}

void rewriter_free(Rewriter *rewriter) {
  buf_free(&rewriter->bytes);
  json_doc_free(&rewriter->doc);
}
