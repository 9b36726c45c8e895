/* magitrace show: the conversation in a terminal, a line to a frame, with findings in place.
 *
 * A finding may be raised long after the frame that it is about, and columns must fit every line.
 * So the input is first checked as a whole (survey.h). It is then read a second time, without the
 * rules and only as far as the last frame that is wanted, to draw its lines (line.h). */
#pragma once

#include "view/input.h"
#include "view/marks.h"

/* A zeroed one shows everything. A line has to pass every filter. */
typedef struct {
  uint64_t first, last; /* frame numbers; 0 leaves that end open */
  Side side;
  LabelGlobs labels; /* a reply also goes by its request's */
  const char *pattern;
  bool only_findings;

  bool folds;   /* the pieces of a stream that follow one another */
  bool is_full; /* each frame's JSON, under its line */
  bool keeps_secrets;

  /* When set, takes out the findings that are there on purpose, and adds those that are missed. */
  void (*settle)(void *context, CheckResult *result);
  void *settle_context;
} ShowOptions;

/* A damaged input is shown as far as it goes, and then fails. */
bool show_run(Input *input, const ShowOptions *options, Failure *failure);
