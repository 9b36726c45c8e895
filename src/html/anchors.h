/* Finds the row of each finding, and of each location that explains one. */
#pragma once

#include "engine/check.h"
#include "html/spool.h"

#define NO_ROW UINT64_MAX

/* Row ordinals, or NO_ROW for a location that has no row. The order is: the first finding, each of
 * its related locations, the second finding, and so on. */
typedef VEC(uint64_t) Anchors;

Anchors anchors_find(const CheckResult *result, Spool *spool);

/* For qsort and bsearch over uint64_t. */
int ordinals_compare(const void *first, const void *second);
