/* Follows values through a whole program, ignoring order, to learn two things: which names can
 * only be a row's fields, so that reading one that nothing writes is a mistake; and which locals
 * must keep the place of what they are bound to. */
#pragma once

#include "base/vec.h"
#include "lang/syntax.h"

typedef struct {
  bool *may_be_json; /* of whatever receives `source` */
  Expr *source;
  const Local *local; /* the receiver, if it is one */
} Flow;

typedef struct {
  VEC(Flow) flows;
  VEC(const Expr *) reads; /* every EXPR_MEMBER */
  bool any_entry_may_be_json;
} Flows;

/* The expressions must be resolved already. */
void flows_add(Flows *flows, bool *may_be_json, Expr *source);
void flows_bind(Flows *flows, Local *local, Expr *source);
void flows_store(Flows *flows, const Expr *location, Expr *source);

/* Notes that a finding needs the place of `expr`, which may be NULL. True if that was news. */
bool flows_cite(const Expr *expr);

/* Runs to a fixed point, and reports the first field that is read but never written. */
bool flows_settle(Flows *flows, const Map *field_names, Failure *failure);

void flows_free(Flows *flows);
