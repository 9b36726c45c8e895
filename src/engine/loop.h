/* Runs the body of a `for`, an `any`, an `all`, a `first` or a comprehension for each item. */
#pragma once

#include "engine/iterate.h"

/* False stops the loop. */
typedef bool (*LoopTurn)(Machine *machine, void *context);

/* The items that the loop's source gives. A `range` makes no list. */
Iterator loop_items(Machine *machine, const Loop *loop);

/* Binds the loop's names to each item in turn. A statement's turns may change what it goes over.
 * False if a turn stopped it. */
bool loop_run(Machine *machine, const Loop *loop, Iterator items, bool is_statement, LoopTurn turn,
              void *context);
