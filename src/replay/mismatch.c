#include "replay/mismatch.h"

#include <inttypes.h>
#include <poll.h>

#include "base/io.h"
#include "base/text.h"
#include "view/marks.h"
#include "view/output.h"

enum { QUOTED_CHARACTERS = 400, PATIENCE_MS = 1000 };

static void add_quoted(Page *page, Str text) {
  Buf clipped = {0};
  text_add_clipped(&clipped, text, QUOTED_CHARACTERS);
  page_add(page, STYLE_PLAIN, buf_str(&clipped));
  buf_free(&clipped);
}

void mismatch_add_message(Page *page, Describer *describer, Side side, const WireMessage *message) {
  Buf masked = {0};
  if (message->frame) {
    const JsonNode *frame = marks_masked_copy(describer, message->frame, side, &masked);
    Str label = describe_frame(describer, frame, side).label;
    add_quoted(page, label);
    page_add(page, STYLE_PLAIN, label.size ? STR(": ") : STR(""));
    add_quoted(page, json_text(frame));
  } else {
    page_add(page, STYLE_PLAIN, STR("bytes that are no frame: "));
    add_quoted(page, marks_masked_text(message->body, &masked));
  }
  buf_free(&masked);
}

void mismatch_add_step(Page *page, Describer *describer, Side side, const Step *step) {
  JsonDoc doc = {0};
  json_scan(&doc, step->message.body);
  page_printf(page, STYLE_PLAIN, "frame %" PRIu64 ", ", step->frame);
  mismatch_add_message(page, describer, side, &(WireMessage){.frame = doc.nodes});
  json_doc_free(&doc);
}

void mismatch_add_exit(Page *page, int code, int signal) {
  if (signal)
    page_printf(page, STYLE_PLAIN, "death by signal %d", signal);
  else
    page_printf(page, STYLE_PLAIN, "an exit with status %d", code);
}

void mismatch_report(Mismatch *mismatch, const char *recording, Side peer) {
  /* A client that never reads our standard error may have let it fill up. */
  struct pollfd errors = {.fd = STDERR_FILENO, .events = POLLOUT};
  if (mismatch_exists(mismatch) && poll(&errors, 1, PATIENCE_MS) != 0) {
    Page page = {0};
    page_printf(&page, STYLE_PLAIN, "magitrace: the %s departed from %s", side_name(peer),
                recording);
    buf_printf(&page.text, "\n  expected  %.*s\n  came      %.*s\n",
               STR_ARG(buf_str(&mismatch->expected.text)), STR_ARG(buf_str(&mismatch->came.text)));
    io_write_all(STDERR_FILENO, buf_str(&page.text)); /* the exit status tells it anyway */
    buf_free(&page.text);
  }
  buf_free(&mismatch->expected.text);
  buf_free(&mismatch->came.text);
}
