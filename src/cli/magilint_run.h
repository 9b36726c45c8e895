/* The model of a run of magilint.
 *
 * The operands become a list of files, each with the settings that the flags and its nearest config
 * give it (inputs.h). One job checks one file (job.h), and a pool runs the jobs on several threads
 * (pool.h). Only the main thread reports. It takes the jobs in the order of the list, so the report
 * is the same however many threads there are. */
#pragma once

#include "cli/magilint_options.h"

/* Returns the exit status. `failure` is set when the run itself could not start or go on. */
int lint_run(const LintOptions *options, Configs *configs, Failure *failure);
