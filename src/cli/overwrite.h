/* Keeps magilint's report off the files that it reads. */
#pragma once

#include "cli/inputs.h"
#include "cli/magilint_options.h"

/* Fails if the report would replace an input, a config or a pack. An earlier report that was found
 * in a folder is taken out of the inputs instead. */
bool overwrite_guard(const LintOptions *options, Inputs *inputs, Failure *failure);
