/* Finds the row of each finding, and of each place that explains one. */
#pragma once

#include "engine/check.h"
#include "report/html_spool.h"

#define NO_ROW UINT64_MAX

/* PageRow ordinals, or NO_ROW: the first finding's, those of its related places, the next
 * finding's. */
typedef VEC(uint64_t) Anchors;

Anchors anchors_find(const CheckResult *result, Spool *spool);

/* For qsort and bsearch over uint64_t. */
int ordinals_compare(const void *first, const void *second);
