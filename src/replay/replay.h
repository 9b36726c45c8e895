/* magitrace replay: plays one side of a recording against a live peer. */
#pragma once

#include "view/input.h"
#include "view/marks.h"

typedef struct {
  char *const *command; /* the backend to drive; NULL to be the backend, on standard streams */
  int64_t timeout;      /* microseconds without progress; 0 for no limit */
  LabelGlobs ignored;   /* labels of the peer's frames that neither count nor are waited for */
} ReplayOptions;

/* How the program should end: as a recorded backend did, or with 1 after a mismatch. */
typedef struct {
  int code;
  int signal; /* 0 unless the recorded backend died of one by itself */
} ReplayEnd;

/* A mismatch is explained on standard error, and is no failure. */
bool replay_run(Input *input, const ReplayOptions *options, ReplayEnd *end, Failure *failure);
