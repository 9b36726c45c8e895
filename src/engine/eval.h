/* The plain evaluator of expressions, which walks the syntax tree. It says what they mean: compiled
 * code (compile/code.h) must agree with it, and calls on it for all that is rare. Expressions
 * change no state, so any can be evaluated again. */
#pragma once

#include "engine/loop.h"

typedef enum { VERDICT_NO, VERDICT_YES, VERDICT_UNKNOWN } Verdict;

Value eval(Machine *machine, const Expr *expr);

/* As a condition. Only that of an `expect` can be unknown. */
Verdict eval_condition(Machine *machine, const Expr *expr);

static inline bool eval_test(Machine *machine, const Expr *expr) {
  return eval_condition(machine, expr) == VERDICT_YES;
}

/* Whether the loop of an `any`, an `all` or a `first` has an item for which its condition is
 * `wanted`. The loop's names are then left bound to it. */
bool eval_test_finds(Machine *machine, const Expr *quantifier, bool wanted);

/* The list of what the loop's turns give to eval_collect. The last is the plain evaluator's turn,
 * for an EXPR_MAP. */
Value eval_comprehension(Machine *machine, const Loop *loop, Iterator items, LoopTurn turn,
                         void *context);
void eval_collect(Machine *machine, Value item);
bool eval_comprehension_turn(Machine *machine, void *comprehension);

/* The next five take operands that have been evaluated. */

Value eval_member_of(Machine *machine, Value base, const Expr *access);
Value eval_entry_of(Machine *machine, Value base, Value index);
Value eval_slice_of(Machine *machine, Value base, const Value *start, const Value *end);
Value eval_arithmetic(Machine *machine, ExprKind operation, Value a, Value b);

/* Unknown when a side is absent, or when the two cannot be put in order or matched. */
Verdict eval_comparison(Machine *machine, const Expr *comparison, Value a, Value b);

/* For `<`, `<=`, `>` and `>=`, given how the two sides are ordered, as by memcmp. */
static inline bool eval_order_holds(ExprKind comparison, int order) {
  return comparison == EXPR_LESS         ? order < 0
         : comparison == EXPR_LESS_EQUAL ? order <= 0
         : comparison == EXPR_GREATER    ? order > 0
                                         : order >= 0;
}

/* NULL when the row has no such entry. */
const Cell *eval_entry_in(Machine *machine, const Row *row, Value index);

void eval_bind(Machine *machine, const Local *local, const Expr *source);

/* The same for a value whose location is of no concern. */
static inline void eval_bind_value(Machine *machine, const Local *local, Value value) {
  if (value.kind == VALUE_LIST && value.is_owned)
    state_lend(value);
  machine->locals[local->slot] = value;
}

/* Binds the parameters of what `call` calls. */
void eval_bind_arguments(Machine *machine, const Expr *call);
