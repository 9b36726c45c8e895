/* magitrace show, which has the config's say in the findings, and stats, which takes many traces.
 */
#pragma once

#include "cli/magitrace_options.h"

bool trace_show(const TraceOptions *options, Configs *configs, Failure *failure);

/* A trace that cannot be read does not stop the others from being measured. */
bool trace_stats(const TraceOptions *options, Configs *configs, Failure *failure);
