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

void mismatch_add_frame(Page *page, Describer *describer, Side side, Str text) {
  JsonDoc doc = {0};
  Buf masked = {0};
  json_scan(&doc, text);
  const JsonNode *frame = marks_masked_copy(describer, doc.nodes, side, &masked);
  Description description = describe_frame(describer, frame, side);
  add_quoted(page, description.label);
  page_add(page, STYLE_PLAIN, description.about.size ? STR(" ") : STR(""));
  add_quoted(page, description.about);
  page_add(page, STYLE_PLAIN, description.label.size ? STR(": ") : STR(""));
  add_quoted(page, json_text(frame));
  buf_free(&masked);
  json_doc_free(&doc);
}

void mismatch_add_step(Page *page, Describer *describer, Side side, const Step *step) {
  page_printf(page, STYLE_PLAIN, "frame %" PRIu64 ", ", step->frame);
  mismatch_add_frame(page, describer, side, step->message.text);
}

void mismatch_add_noise(Page *page, Str bytes) {
  Buf masked = {0};
  page_add(page, STYLE_PLAIN, STR("bytes that are no frame: "));
  add_quoted(page, marks_masked_text(bytes, &masked));
  buf_free(&masked);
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
    if (mismatch->reason.text.size)
      buf_printf(&page.text, "  because   %.*s\n", STR_ARG(buf_str(&mismatch->reason.text)));
    io_write_all(STDERR_FILENO, buf_str(&page.text)); /* the exit status tells it anyway */
    buf_free(&page.text);
  }
  buf_free(&mismatch->expected.text);
  buf_free(&mismatch->came.text);
  buf_free(&mismatch->reason.text);
}
