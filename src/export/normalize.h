/* Takes out of a recording what differs from one run of a scenario to the next. */
#pragma once

#include "view/input.h"

/* Replaces the draft's JSON Lines with ones that have no times and no stderr, and each message
 * whole in one record, renumbered. What a finding depends on stays, and a remark says so. */
bool export_normalize(Input *draft, Failure *failure);
