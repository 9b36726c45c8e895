/* What must be known of a whole input before its first line can be drawn. */
#pragma once

#include "engine/pairing.h"
#include "show/gist.h"
#include "view/input.h"

typedef struct {
  Finding finding;
  uint64_t item; /* how many items had been read when it was raised */
  size_t order;
} PlacedFinding;

typedef struct {
  const PlacedFinding *items;
  size_t count;
} Findings;

/* Findings in the order of their places, and how many of them have been passed. */
typedef struct {
  VEC(PlacedFinding) all;
  size_t passed;
} FindingQueue;

typedef struct {
  const Input *input;
  CheckResult check;
  Describer *describer;
  Pairing *pairing;
  Exchanges unanswered;

  uint64_t items;
  int64_t latest_time; /* NO_TIME when nothing has one */
  size_t label_width;
  Boilerplate boilerplate[SIDE_BACKEND + 1], common_boilerplate;
  FindingQueue at_frames, elsewhere;
} Survey;

/* Free the survey whatever the status of its check. */
void survey_input(Survey *survey, Input *input);
void survey_free(Survey *survey);

/* What need not be shown of that side's frames. */
const Boilerplate *survey_boilerplate(const Survey *survey, Side side);

/* Passes the findings up to `place`: a frame number for `at_frames`, else a count of items. */
Findings survey_take(FindingQueue *queue, uint64_t location);
