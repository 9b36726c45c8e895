/* Turns a failed expectation into a finding. */
#pragma once

#include "engine/machine.h"

/* Counts one test of the rule, for coverage. */
void raise_count_test(Machine *machine, const FindingSpec *spec);

/* `condition` is the one that failed, or NULL for a `report`. */
void raise_finding(Machine *machine, const FindingSpec *spec, const Expr *condition);
