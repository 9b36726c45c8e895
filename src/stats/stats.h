/* magitrace stats: what a conversation was made of, how fast it went, how near its limits.
 *
 * A tally observes one check of the input (tally.h). Its figures become a JSON document, and the
 * tables for a person are drawn from that document (table.h), so the two formats always agree. */
#pragma once

#include "view/input.h"

/* A damaged input is measured as far as it goes, and then fails. */
bool stats_run(Input *input, bool is_json, Failure *failure);
