/* What must be known of a whole input before its first line can be drawn. */
#pragma once

#include "engine/pairing.h"
#include "show/gist.h"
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
} Survey;

/* Free the survey whatever the status of its check. */
void survey_input(Survey *survey, Input *input, const ShowOptions *options);
void survey_free(Survey *survey);

/* What need not be shown of that side's frames. */
const Boilerplate *survey_boilerplate(const Survey *survey, Side side);

/* Passes the findings up to `reached`: a frame number for `at_frames`, else a count of items. */
Findings survey_take(FindingQueue *queue, uint64_t reached);
