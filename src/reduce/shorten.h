/* Shortens the long lists and strings in the frames that are left, and takes out values that have
 * a finding of their own. The value at fault, and those that the finding cites, stay as they are.
 */
#pragma once

#include "reduce/search.h"

void shorten_values(Search *search);
