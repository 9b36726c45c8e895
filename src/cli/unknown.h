/* Tells a file that is no trace, which may be passed over, from a trace that could not be checked,
 * which never is. */
#pragma once

#include "cli/inputs.h"

/* `skips_unknown` is the flag, which also passes over a sound trace of an unknown protocol. */
bool unknown_may_skip(const InputFile *input, const CheckResult *result, bool skips_unknown);

/* Whether a file that is skipped looks like a log of protocol traffic, so that the user should hear
 * why it was not checked. */
bool unknown_is_likely_log(const char *path, const CheckResult *result);
