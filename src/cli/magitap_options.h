/* magitap's command line. */
#pragma once

#include "cli/options.h"
#include "tap/tap.h"

typedef struct {
  Arguments words;
  TapOptions tap;
  char *const *command; /* NULL in socket mode */
  Route route;
} TapArguments;

/* Fills in zeroed `arguments`, which then borrow from `argv`. */
bool magitap_parse(TapArguments *arguments, int argc, char **argv, Failure *failure);
