#include "view/wire.h"

#include <inttypes.h>
#include <strings.h>

#include "trace/secrets.h"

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

void wire_add(Buf *out, const WireMessage *message, Str body) {
  if (message->is_plain) {
    framer_add_message(out, message->framing, body);
    return;
  }
  int64_t growth = (int64_t)body.size - (int64_t)message->body.size;
  if (growth && message->framing == FRAMING_CONTENT_LENGTH)
    add_header(out, message->head, growth);
  else if (growth && message->framing == FRAMING_U32BE && message->head.size >= PREFIX_SIZE)
    add_prefix(out, message->head, growth);
  else
    buf_add(out, message->head);
  buf_add(out, body);
  buf_add(out, message->tail);
}

static void forget_given(Splitter *splitter) {
  buf_drop(&splitter->bytes, splitter->given);
  splitter->given = splitter->next = splitter->whole.count = 0;
}

static void mask_whole_messages(Splitter *splitter) {
  size_t size = 0;
  VEC_EACH (message, &splitter->whole)
    size += message->size;
  if (splitter->masks_secrets && size)
    secrets_mask_all(splitter->bytes.data, size);
}

void splitter_add(Splitter *splitter, Str bytes) {
  forget_given(splitter);
  buf_add(&splitter->bytes, bytes);
  while (bytes.size)
    if (framer_take(&splitter->framer, &bytes))
      VEC_PUSH(&splitter->whole, splitter->framer.message);
  mask_whole_messages(splitter);
}

void splitter_finish(Splitter *splitter) {
  forget_given(splitter);
  if (splitter->bytes.size == 0)
    return;
  Message rest = splitter->framer.message;
  rest.size = splitter->bytes.size;
  rest.header_size = MIN_OF(rest.header_size, rest.size);
  rest.is_plain = false;
  VEC_PUSH(&splitter->whole, rest);
  splitter->framer = (Framer){.setting = splitter->framer.setting};
  mask_whole_messages(splitter);
}

/* The body if it is one value; else an object within it, such as one behind a BOM or a prompt. */
static const JsonNode *find_frame(JsonDoc *doc, Str body) {
  if (json_scan(doc, body) <= SCAN_BAD_UTF8)
    return doc->nodes;
  const char *brace = str_find(body, STR("{"));
  if (brace && json_scan_first(doc, str_between(brace, body.data + body.size)) <= SCAN_BAD_UTF8)
    return doc->nodes;
  return NULL;
}

bool splitter_next(Splitter *splitter, WireMessage *message) {
  if (splitter->next == splitter->whole.count)
    return false;
  const Message *bounds = &splitter->whole.items[splitter->next++];
  Str bytes = {splitter->bytes.data + splitter->given, bounds->size};
  splitter->given += bytes.size;

  *message = (WireMessage){.framing = bounds->framing, .body = bytes};
  message->frame = find_frame(&splitter->doc, str_after(bytes, bounds->header_size));
  if (message->frame) {
    message->body = json_text(message->frame);
    message->head = str_between(bytes.data, message->body.data);
    message->tail = str_after(bytes, message->head.size + message->body.size);
    message->is_plain = bounds->is_plain && message->body.size == bounds->body_size;
  }
  return true;
}

void splitter_free(Splitter *splitter) {
  buf_free(&splitter->bytes);
  VEC_FREE(&splitter->whole);
  json_doc_free(&splitter->doc);
}
