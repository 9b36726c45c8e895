/* Any input as JSON Lines of trace format 1, record for record. */
#pragma once

#include "view/input.h"

/* Checks the input, into `check`, and appends its records to `out`. */
bool export_copy(Input *input, bool masks_secrets, Buf *out, CheckResult *check, Failure *failure);
