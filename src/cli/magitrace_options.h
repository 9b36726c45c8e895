/* The command line of magitrace. */
#pragma once

#include "cli/config.h"
#include "view/replay.h"

typedef enum { ACTION_CAT, ACTION_REPLAY, ACTION_COUNT } Action;

/* Texts are borrowed from argv. */
typedef struct {
  Buf answer; /* to --help or --version; when there is one, nothing else is to be done */
  Action action;
  const char *path;
  ConfigFlags config;
  Side direction; /* of cat */
  ReplayOptions replay;
} TraceOptions;

/* Free the options whatever the outcome. */
bool trace_options_parse(TraceOptions *options, int argc, char **argv, Failure *failure);
void trace_options_free(TraceOptions *options);
