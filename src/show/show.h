/* magitrace show: the conversation in a terminal, a line to a frame, with findings in place.
 *
 * A finding may be raised long after the frame that it is about, and columns must fit every line.
 * So the input is first checked as a whole (survey.h). It is then read a second time, without the
 * rules and only as far as the last frame that is wanted, to draw its lines (draw.h).
 *
 * A trace that is followed cannot be read twice. Its items wait until the input pauses, and are
 * then drawn with what the survey knows so far. */
#pragma once

#include "view/input.h"
#include "view/marks.h"

/* The caller's say in which findings there are. */
typedef struct {
  void *context;
  /* Sees each item of the check. Returns a finding that it has added, or NULL. */
  const Finding *(*on_item)(void *context, CheckResult *result, const Item *item);
  /* When following: whether `settle` will leave in a finding that has just been made. */
  bool (*will_keep)(void *context, const Finding *finding);
  /* Takes out the findings that are known, and adds those that are missed. */
  void (*settle)(void *context, CheckResult *result);
} ShowReview;

/* With only `review` set, it shows everything. A line has to pass every filter. */
typedef struct {
  uint64_t first, last; /* frame numbers; 0 leaves that end open */
  Side side;
  LabelGlobs labels; /* a reply also goes by its request's */
  const char *pattern;
  const char *id; /* see id_search.h */
  bool only_findings;
  uint64_t context; /* and then so many frames before and after each */

  bool folds;   /* the pieces of a stream that follow one another */
  bool is_full; /* each frame's JSON, under its line */
  bool keeps_secrets;

  ShowReview review;
} ShowOptions;

/* A damaged input is shown as far as it goes, and then fails. */
bool show_run(Input *input, const ShowOptions *options, Failure *failure);

/* Shows the trace as it grows, until it ends or `*stop` is set. Returns whether it ended because
 * the name now leads to a new trace, which is then to be followed in turn. */
bool show_follow(const char *path, CheckOptions check, const ShowOptions *options,
                 volatile sig_atomic_t *stop, Failure *failure);
