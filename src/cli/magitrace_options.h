/* The command line of magitrace. */
#pragma once

#include "cli/config.h"
#include "cli/options.h"
#include "diff/diff.h"
#include "export/export.h"
#include "hunt/hunt.h"
#include "show/show.h"

typedef enum {
  ACTION_SHOW,
  ACTION_STATS,
  ACTION_CAT,
  ACTION_EXPORT,
  ACTION_REDUCE,
  ACTION_DIFF,
  ACTION_REPLAY,
  ACTION_MOCK,
  ACTION_COUNT
} Action;

/* Texts are borrowed from argv. */
typedef struct {
  Arguments arguments;
  Action action;
  const char *path;
  const char *connection; /* NULL for all */
  ConfigFlags config;
  Side direction;   /* of cat */
  bool wants_json;  /* of stats */
  const char *rule; /* of reduce; NULL for the gravest finding */
  bool follows;     /* of show */
  ShowOptions show;
  ExportOptions export;
  DiffOptions diff;
  ReplayOptions replay;
  bool is_hunt;            /* replay --check */
  const char *hunt_option; /* one that was given and is only for --check, or NULL */
  HuntOptions hunt;
} TraceOptions;

/* Free the options whatever the outcome. */
bool trace_options_parse(TraceOptions *options, int argc, char **argv, Failure *failure);
void trace_options_free(TraceOptions *options);
