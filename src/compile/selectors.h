/* Finds the strings that most of an event's work depends on: the paths and parameters that its
 * handlers, and all that they call, compare most often with constant strings. */
#pragma once

#include "lang/program.h"

enum { SELECTORS_MAX = 4 };

typedef struct {
  const Expr *subject; /* a path, or one of the declaration's parameters */
  uint32_t weight;     /* how many tests depend on it */
} Selector;

typedef struct Selectors {
  Selector *items; /* the weightiest first */
  size_t count;    /* of all that were noted */
  size_t chosen;   /* of those that are worth a variant of the code */
} Selectors;

/* For an event, a proc or a func. It is worked out once, in `arena`. */
const Selectors *selectors_of(const Decl *decl, Arena *arena);
