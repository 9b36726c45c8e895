/* magitap's command line. */
#pragma once

#include "tap/tap.h"

typedef struct {
  const char *answer; /* for --help and --version: print this, and do nothing else */
  TapOptions tap;
  char *const *command; /* NULL in socket mode */
  SocketRoute route;
} TapArguments;

/* Fills in zeroed `arguments`, which then borrow from `argv`. On false, the error is printed. */
bool magitap_parse(TapArguments *arguments, int argc, char **argv);
