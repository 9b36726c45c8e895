/* Where a value is: in the frame in hand, or at a frame that state remembers. */
#pragma once

#include "engine/machine.h"

typedef struct {
  const JsonNode *node; /* within the current frame, or NULL */
  Place place;          /* its line is 0 when there is no spot */
} Spot;

Spot spot_of_node(Machine *machine, const JsonNode *node);

/* Of `.`, or of the item itself when that has no value. */
Spot spot_of_subject(Machine *machine);

/* Of what `at` or `see` names. */
Spot spot_of(Machine *machine, const Expr *expr);

/* What state remembers of `expr`, whose value is given. No place for a value of the frame. */
Place spot_remembered(Machine *machine, const Expr *expr, Value value);

/* The value of the frame to point at when `expr`, a condition or a path, has let us down: the first
 * that it reads, or the object that lacks it. NULL when it reads none. */
const JsonNode *spot_culprit(Machine *machine, const Expr *expr);
