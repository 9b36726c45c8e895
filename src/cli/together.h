/* The order of the inputs under magilint --together. */
#pragma once

#include "cli/inputs.h"

/* Puts first the traces whose header says when they started, earliest first, and then the others by
 * name, where 9 comes before 10. Call it only once all inputs are added. */
void together_sort(Inputs *inputs);
