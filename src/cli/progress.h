/* A line on standard error that shows how far a slow run has come. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PROGRESS_INTERVAL_MS = 100 };

typedef struct {
  atomic_uint_least64_t frames; /* any thread may add to it */
  bool is_wanted;               /* standard error is a terminal */
  bool is_shown;
  int64_t next_due; /* by clock_now */
} Progress;

void progress_start(Progress *progress);

/* Draws the line if that is due, which it is not in the first second. */
void progress_show(Progress *progress, size_t files_done, size_t files);

/* Call this before writing anything else. */
void progress_hide(Progress *progress);
