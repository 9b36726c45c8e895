/* Turns the syntax tree into operations, for one variant of one event. lower_value.c takes the
 * expressions that give a value, lower_test.c the conditions, and lower_stmt.c the statements. */
#pragma once

#include "compile/builder.h"
#include "compile/selectors.h"

/* `known` has a value, or NULL, for each of the event's chosen selectors. */
Code lower_event(const Program *program, const Decl *event, From side, const Value *const *known,
                 const CompileHost *host, Arena *arena);

/* The rest is shared among those three files. */

typedef struct {
  Builder builder;
  const Program *program;
  const CompileHost *host;
  From side;
  const Binding *bindings; /* of the handler, proc or func in hand */
  Label exit;              /* where `return` goes */
  size_t nodes;            /* that have been compiled */
} Lowering;

/* Counts one more node. False once inlining has made the code so large that the rest is better left
 * to the plain evaluator. */
bool lower_has_room(Lowering *lowering);

Operand lower_value(Lowering *lowering, const Expr *expr);

/* Afterwards the builder is at no point. `unknown` is needed only under an `expect`. */
void lower_test(Lowering *lowering, const Expr *expr, Targets targets);

/* Goes on here when the operand is not absent. */
void lower_require_value(Lowering *lowering, Operand operand, Label otherwise);

/* As lower_require_value, for an expression. With `is_truth`, its value must also be true. */
void lower_require(Lowering *lowering, const Expr *expr, bool is_truth, Label otherwise);

/* Evaluates `expr` now, with the known values of its operands in their place. NULL when one of them
 * is not known, or that cannot be done. `b` is ignored where `expr` has only one. */
const Value *lower_fold(Lowering *lowering, const Expr *expr, Operand a, Operand b);

/* Binds the parameters of a func, a proc or an event, and gives the callee's bindings. */
const Binding *lower_arguments(Lowering *lowering, const Expr *call);

/* Whether a call of a func can be inlined. */
bool lower_can_inline(const Expr *call);

/* Puts the binding's value, and its location if that is cited, where the plain evaluator has them.
 */
void lower_store_binding(Lowering *lowering, const Binding *binding);

/* Adds `local` to `outer`, as a name for the value of `source`. */
const Binding *lower_bind(Lowering *lowering, const Local *local, const Expr *source, Operand value,
                          const Binding *outer);

/* Starts a loop, and leaves the builder at the start of its body, with its names bound. The loop
 * goes on at `targets.yes` after its last turn, and at `targets.no` when a turn stopped it. */
void lower_loop(Lowering *lowering, const Loop *loop, bool is_statement, Targets targets);

/* Ends one turn at each of the two labels: the one that goes on, and the one that stops. */
void lower_loop_end(Lowering *lowering, Label goes_on, Label stops);

static inline Ref local_ref(const Local *local) {
  return (Ref){BANK_LOCAL, local->slot * sizeof(Value)};
}

static inline bool operand_is_absent(Operand operand) {
  return operand.known && value_is_absent(*operand.known);
}
