/* Decides which message of the new outline stands for which of the old one: its *twin*.
 *
 * Only what belongs to twins can be twins. Requests may come in any order, since they may be in
 * flight together: equal ones are matched first, in their order, and then those with one label and
 * `about`. The order of one side's other messages does count. Equal ones are matched where they
 * keep their order, then where they have moved, and last those with one label and `about` that lie
 * between the same two matches. */
#pragma once

#include "diff/outline.h"

void twins_find(Outline *old, Outline *new);
