/* Finds records that the fault can do without.
 *
 * A conversation repeats itself, so the stretch from one frame up to a later one with the same
 * label is likely to be whole exchanges, runs or pieces of a stream. Those stretches are tried
 * first, the longest first. The search goes from the start to the end, because a check stops at
 * the first new finding: a bad cut is cheap when little is left ahead of it. Once the draft is
 * short, every stretch and every pair of records is tried as well. */
#pragma once

#include "reduce/search.h"

/* Goes on until no cut is left to make, or the effort is spent. */
void drop_records(Search *search);
