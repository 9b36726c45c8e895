/* Tells a person how a live peer departed from the recording. */
#pragma once

#include "base/style.h"
#include "replay/script.h"

/* What was expected and what came, each as one line with secrets masked. A zeroed one is empty. */
typedef struct {
  Page expected, came;
  Page reason; /* where those two do not show it */
} Mismatch;

/* The label, what the frame is about, and its JSON, which is `text`. */
void mismatch_add_frame(Page *page, Describer *describer, Side side, Str text);

/* The same for a recorded frame, after its number. */
void mismatch_add_step(Page *page, Describer *describer, Side side, const Step *step);

void mismatch_add_noise(Page *page, Str bytes);

/* "an exit with status 3", or "death by signal 11". */
void mismatch_add_exit(Page *page, int code, int signal);

static inline bool mismatch_exists(const Mismatch *mismatch) {
  return mismatch->came.text.size > 0;
}

/* Writes it to standard error, if there is one, and frees it. */
void mismatch_report(Mismatch *mismatch, const char *recording, Side peer);
