#include "cli/magitrace_help.h"

const char trace_help[] = "Usage: magitrace cat --direction SIDE TRACE\n"
                          "       magitrace replay [OPTION...] TRACE [-- COMMAND [ARG...]]\n";
