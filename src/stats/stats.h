/* magitrace stats: what a conversation was made of, how fast it went, how near its limits. */
#pragma once

#include "view/input.h"

/* A damaged input is measured as far as it goes, and then fails. */
bool stats_run(Input *input, bool is_json, Failure *failure);
