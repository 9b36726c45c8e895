/* Turns the items of a surveyed input into lines, as far as the options' filters let them pass. */
#pragma once

#include "base/pattern.h"
#include "show/line.h"
#include "show/text.h"

/* The pieces of a stream that are left out, after the first. */
typedef struct {
  Buf key;
  uint32_t connection;
  Side side;
  uint64_t count, last_frame;
} Fold;

/* The unfinished lines of one connection. */
typedef struct {
  TextLines sides[SIDE_STDERR + 1];
} PendingText;

typedef struct {
  const ShowOptions *options;
  ShowSurvey survey;
  Columns columns;
  Pairing *pairing;
  Pattern *pattern;
  Matcher *matcher;
  Page page;
  Failure *failure;

  const CheckResult *reading; /* the check that gives the items */
  bool has_seen_enough;
  uint64_t items, frames; /* `frames` is the number of the latest */
  uint32_t connection;
  int64_t time;
  size_t next_unanswered;
  uint64_t last_drawn; /* the latest line's place, as survey_place gives it; 0 before the first */
  uint64_t shown_frames, shown_findings;
  Findings due[2];       /* under the item in hand: at its frame, and elsewhere */
  VEC(PendingText) text; /* by connection */
  Fold fold;
  Buf masked, about, remark, detail;
} Show;

/* Fails on a mistake in the options. Free it whatever the outcome. */
bool draw_begin(Show *show, const ShowOptions *options, Failure *failure);
void draw_free(Show *show);

/* An observer's on_item, with the Show as its context, for the items in the order in which they
 * were surveyed. Set `columns` and `reading` first. */
void draw_item(void *context, const Item *item);

/* Writes out all lines so far. */
void draw_flush(Show *show);

/* Adds what is left and the summary, and writes it out. */
void draw_end(Show *show);
