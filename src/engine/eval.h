/* Evaluates expressions. They change no state, so any can be evaluated again. */
#pragma once

#include "engine/iterate.h"

Value eval_slowly(Machine *machine, const Expr *expr);

/* The leaves that most expressions are made of need no call. */
static inline __attribute__((always_inline)) Value eval(Machine *machine, const Expr *expr) {
  if (expr->kind == EXPR_PATH && machine->paths[expr->slot].stamp == machine->subject.stamp)
    return machine->paths[expr->slot].value;
  if (expr->kind == EXPR_CONSTANT)
    return expr->constant;
  if (expr->kind == EXPR_LOCAL)
    return state_live(machine->locals[expr->slot]);
  return eval_slowly(machine, expr);
}

/* As a condition. */
bool eval_test(Machine *machine, const Expr *expr);

typedef enum { VERDICT_NO, VERDICT_YES, VERDICT_UNKNOWN } Verdict;

/* As the condition of an `expect`, where comparing with absent proves nothing. */
Verdict eval_verdict(Machine *machine, const Expr *expr);

Value eval_arithmetic(Machine *machine, ExprKind operation, Value a, Value b);

/* The cell that an EXPR_MEMBER or EXPR_INDEX names in `row`, or NULL. */
Cell *eval_cell_in(Machine *machine, const Row *row, const Expr *access);

void eval_bind(Machine *machine, const Local *local, const Expr *source);

/* Binds the parameters of what `call` calls. */
void eval_bind_arguments(Machine *machine, const Expr *call);

Iterator eval_loop_source(Machine *machine, const Loop *loop);

/* Binds the loop's names to the next item. False at the end. */
bool eval_loop_step(Machine *machine, const Loop *loop, Iterator *iterator);
