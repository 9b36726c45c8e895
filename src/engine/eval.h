/* Evaluates expressions. They change no state, so any can be evaluated again. */
#pragma once

#include "engine/iterate.h"

typedef enum { VERDICT_NO, VERDICT_YES, VERDICT_UNKNOWN } Verdict;

/* By ExprKind. Each kind has a small function of its own: one large switch would save and restore
 * registers for its hardest case on every node. */
extern Value (*const evaluators[EXPR_KIND_COUNT])(Machine *machine, const Expr *expr);
extern Verdict (*const condition_evaluators[EXPR_KIND_COUNT])(Machine *machine, const Expr *expr);

static inline Value eval(Machine *machine, const Expr *expr) {
  return evaluators[expr->kind](machine, expr);
}

/* As a condition. Only that of an `expect` can be unknown. */
static inline Verdict eval_condition(Machine *machine, const Expr *expr) {
  return condition_evaluators[expr->kind](machine, expr);
}

static inline bool eval_test(Machine *machine, const Expr *expr) {
  return eval_condition(machine, expr) == VERDICT_YES;
}

const JsonNode *eval_search_path(Machine *machine, const Expr *path);

/* The node that a path below `.` leads to, or NULL. */
static inline const JsonNode *eval_path_node(Machine *machine, const Expr *path) {
  const KnownPath *known = &machine->paths[path->slot];
  return machine_knows(machine, known) ? machine_follow(machine, known)
                                       : eval_search_path(machine, path);
}

/* The same for any path. `.` itself has a node only if it is a container. */
static inline const JsonNode *eval_base_node(Machine *machine, const Expr *path) {
  if (path->left)
    return eval_path_node(machine, path);
  return machine->subject.value.kind == VALUE_JSON ? machine->subject.value.node : NULL;
}

/* Whether `expr` is a path below `.`, which can be asked about without decoding its value. */
static inline bool eval_is_member_path(const Expr *expr) {
  return expr->kind == EXPR_PATH && expr->left;
}

/* The row that `expr` gives, if it is a plain name. NULL says nothing: evaluate it then. */
static inline Row *eval_named_row(const Machine *machine, const Expr *expr) {
  const Value *value = expr->kind == EXPR_LOCAL    ? &machine->locals[expr->slot]
                       : expr->kind == EXPR_GLOBAL ? &machine_global(machine, expr)->value
                                                   : NULL;
  return value && value->kind == VALUE_ROW && value->row->generation == value->size ? value->row
                                                                                    : NULL;
}

/* The next three take no call. NULL says nothing: evaluate `expr` then. */

/* The node of a path that has been looked up already. */
static ALWAYS_INLINE const JsonNode *eval_node_at_hand(const Machine *machine, const Expr *expr) {
  if (expr->kind != EXPR_PATH || !machine_knows(machine, &machine->paths[expr->slot]))
    return NULL;
  return machine_follow(machine, &machine->paths[expr->slot]);
}

/* The cell of a variable, or of a field that a named row has. */
static ALWAYS_INLINE Cell *eval_cell_at_hand(const Machine *machine, const Expr *expr) {
  if (expr->kind == EXPR_GLOBAL)
    return machine_global(machine, expr);
  const Row *row = expr->kind == EXPR_MEMBER ? eval_named_row(machine, expr->left) : NULL;
  return row ? row_field(row, expr->slot) : NULL;
}

/* The value of such a cell, a constant or a local name. If it is a row, that may be gone. */
static ALWAYS_INLINE const Value *eval_stored(const Machine *machine, const Expr *expr) {
  const Cell *cell = eval_cell_at_hand(machine, expr);
  return cell                          ? &cell->value
         : expr->kind == EXPR_CONSTANT ? &expr->constant
         : expr->kind == EXPR_LOCAL    ? &machine->locals[expr->slot]
                                       : NULL;
}

Value eval_arithmetic(Machine *machine, ExprKind operation, Value a, Value b);

/* The cell that an EXPR_MEMBER or EXPR_INDEX names in `row`, or NULL. */
Cell *eval_cell_in(Machine *machine, const Row *row, const Expr *access);

/* The line that an EXPR_METHOD looks up, or NULL. */
const Method *eval_method(Machine *machine, const Expr *part);

void eval_bind(Machine *machine, const Local *local, const Expr *source);

void eval_bind_parameters(Machine *machine, const Expr *call);

/* Binds the parameters of what `call` calls, if it has any. */
static inline void eval_bind_arguments(Machine *machine, const Expr *call) {
  if (call->items)
    eval_bind_parameters(machine, call);
}

Iterator eval_loop_source(Machine *machine, const Loop *loop);

/* Binds the loop's names to the next item. False at the end. */
bool eval_loop_step(Machine *machine, const Loop *loop, Iterator *iterator);
