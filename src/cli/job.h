/* Checks one input as magilint's options ask. Jobs share nothing but their catalogs, so any thread
 * may run one. */
#pragma once

#include <stdatomic.h>

#include "cli/inputs.h"
#include "cli/magilint_options.h"
#include "cli/review.h"

/* Zero it, then set what is wanted of the members above `file`. */
typedef struct {
  const LintOptions *options;
  InputFile *input;
  ReaderOptions reader;
  CheckGroup *group;                  /* under --together, when jobs must run one at a time */
  Tracer *tracer;                     /* likewise under --trace-rule */
  atomic_uint_least64_t *frames_seen; /* added to as the check goes on */
  /* Each finding that will be in the result, as soon as it is made. */
  void (*on_finding)(void *context, const Finding *finding);
  void *context;

  CheckedFile file;
  Review review;   /* of the file; its baseline is left to the caller */
  bool is_skipped; /* it is no trace, and need not be one */
} Job;

void job_run(Job *job);

/* Frees the outcome. The job can then be run again. */
void job_clear(Job *job);
