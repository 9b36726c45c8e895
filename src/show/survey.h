/* What must be known of a whole input before its first line can be drawn. */
#pragma once

#include "engine/pairing.h"
#include "show/gist.h"
#include "show/id_search.h"
#include "show/show.h"

typedef struct {
  const Finding *items;
  size_t count;
} Findings;

/* Findings in the order in which they are shown, and how many of them have been passed. */
typedef struct {
  VEC(Finding) all;
  size_t passed;
} FindingQueue;

typedef struct {
  const ShowOptions *options;
  bool is_live;
  uint64_t drawn_frame; /* when live: a finding up to this frame is too late to stand under it */
  uint64_t first, last; /* the frames that will be shown */
  CheckResult check;
  Pairing *pairing;
  uint64_t open_requests; /* among those frames; counted once the last of them has passed */
  Exchanges unanswered;

  uint64_t items, last_frame;
  int64_t latest_time; /* NO_TIME when nothing has one */
  size_t label_width;
  Boilerplate boilerplate[SIDE_BACKEND + 1], common_boilerplate;
  FindingQueue at_frames, elsewhere;
  VEC(uint64_t) finding_places; /* in order: see survey_place */
  Map frames_before;            /* a uint64_t for each item with a finding that is in no frame */
  IdSearch id_search;
} ShowSurvey;

/* Begin, make a check into `check` with the next two as its observer, and end. A live survey takes
 * findings as they come, and any other at the end. */
void survey_begin(ShowSurvey *survey, const ShowOptions *options, bool is_live);
void survey_item(void *context, const Item *item);
void survey_finding(void *context, const Finding *finding);
void survey_end(ShowSurvey *survey);
void survey_free(ShowSurvey *survey);

/* What need not be shown of that side's frames. */
const Boilerplate *survey_boilerplate(const ShowSurvey *survey, Side side);

/* Passes the findings up to `reached`: a frame number for `at_frames`, else a count of items. */
Findings survey_take(FindingQueue *queue, uint64_t reached);

/* Numbers the frames and the stretches between them in one row: a frame has an even place, and all
 * that comes after it and before the next has the odd one that follows. */
static inline uint64_t survey_place(uint64_t latest_frame, bool is_frame) {
  return 2 * latest_frame + !is_frame;
}

static inline bool survey_has_frame_between(uint64_t place, uint64_t later) {
  return (place | 1) + 1 < later;
}

/* Whether the place is within the options' context of a finding. Never, when that is 0. */
bool survey_is_near_finding(const ShowSurvey *survey, uint64_t place);
