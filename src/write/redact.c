#include "write/redact.h"

#include "base/mem.h"
#include "secrets/secrets.h"

void redact_prepare(void) {
  secrets_mask_all(NULL, 0);
}

void redactor_init(Redactor *redactor, const PathMasker *masker) {
  *redactor = (Redactor){.masker = masker, .state = masker ? masker->open() : NULL};
}

void redactor_free(Redactor *redactor) {
  if (redactor->state)
    redactor->masker->close(redactor->state);
  json_doc_free(&redactor->doc);
}

static size_t container_start(const char *text, size_t at, size_t size) {
  while (at < size && text[at] != '{' && text[at] != '[')
    at++;
  return at;
}

/* Masks each JSON value in `text`: a frame may follow a BOM, a log prefix or another frame. */
static void mask_by_path(Redactor *redactor, Side side, char *text, size_t size) {
  JsonDoc *doc = &redactor->doc;
  for (size_t at = 0; (at = container_start(text, at, size)) < size;) {
    ScanStatus status = json_scan_first(doc, (Str){text + at, size - at});
    bool is_frame = status == SCAN_OK || status == SCAN_BAD_UTF8;
    if (is_frame)
      redactor->masker->mask(redactor->state, doc->nodes, side, text + at);
    size_t next = (size_t)((is_frame ? doc->end : doc->problem_at) - text);
    at = next > at ? next : at + 1;
  }
}

void redact_message(Redactor *redactor, Side side, const MessageSizes *message, char *bytes) {
  /* Each part is masked by itself, so that a match cannot run on into the framing. */
  size_t stray_end = message->stray_size;
  size_t body_start = MAX_OF(message->header_size, stray_end);
  char *body = bytes + body_start;
  size_t body_size = message->size - body_start;
  secrets_mask_all(bytes, stray_end);
  secrets_mask_all(bytes + stray_end, body_start - stray_end);
  if (redactor->state && side != SIDE_STDERR)
    mask_by_path(redactor, side, body, body_size);
  secrets_mask_all(body, body_size);
}
