/* The `deadline` statement: a row that must be gone by a certain time. Deadlines wait in a heap, so
 * a frame on which none falls due costs one comparison. The row keeps its latest deadline in a
 * field of the rule's, and an entry of the heap counts only while it agrees with that. */
#pragma once

#include "engine/machine.h"

void deadline_set(Machine *machine, const Stmt *stmt);

/* Raises the findings for the deadlines that the item in hand comes after. */
void deadlines_check(Machine *machine);

void deadlines_free(Machine *machine, PackState *packs);
