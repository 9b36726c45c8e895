/* magitrace cat: the bytes of one direction, exactly as they were recorded. */
#pragma once

#include "view/input.h"

/* What lies before any damage is written all the same. */
bool cat_run(Input *input, Side side, Failure *failure);
