/* One run of magilint over its inputs, from finding them to the last line of the report. */
#pragma once

#include "cli/magilint_options.h"

/* Returns the exit status. `failure` is set when the run itself could not start or go on. */
int lint_run(const LintOptions *options, Configs *configs, Failure *failure);
