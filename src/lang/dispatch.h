/* Picks an event's handlers by looking up the strings that their guards compare with, so that the
 * guards of the others are never tested. */
#pragma once

#include "lang/syntax.h"

enum { SELECTORS_MAX = 16 };

typedef struct {
  const Expr *subject; /* a path, or a parameter of the event */
  Map handlers;        /* a string, to the set of those that it selects */
} Selector;

typedef struct {
  const Decl *handler;
  const Expr *guard; /* what is left to test once it is selected, or NULL */
} Candidate;

/* A set of handlers is `words` 64-bit words, with one bit for each candidate. */
typedef struct Dispatch {
  Candidate *candidates;
  size_t words;
  uint64_t *unselected; /* the set of those that no selector rules out */
  Selector selectors[SELECTORS_MAX];
  size_t selector_count;
} Dispatch;

/* Sets `event->dispatch`, once its handlers are resolved. */
void dispatch_build(Decl *event, Arena *arena);
void dispatch_free(Decl *event);
