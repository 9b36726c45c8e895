/* Finds the operations that can never have a value. They would be absent on every frame, and an
 * `expect` that rests on one would check nothing. */
#include "lang/infer.h"

typedef struct {
  const Inference *inference;
  Diagnostics *diagnostics;
  Arena arena;
} OperandCheck;

static const char *kinds_in_words(OperandCheck *check, unsigned kinds) {
  static const char *const words[] = {"null",     "a boolean", "a number",
                                      "a string", "a list",    "an object or a table"};
  const char *text = "";
  for (size_t i = 0; i < COUNT_OF(words); i++)
    if (kinds & 1U << i)
      text = arena_printf(&check->arena, "%s%s%s", text, *text ? " or " : "", words[i]);
  return text;
}

/* What can only be absent was written so on purpose, or follows from another mistake. */
static bool check_operand(OperandCheck *check, const Expr *operand, unsigned wanted) {
  unsigned kinds = operand ? inferred_of(check->inference, operand).kinds : 0;
  if (kinds == 0 || wanted == 0 || kinds & wanted)
    return true;
  diagnose_error(check->diagnostics, operand->span,
                 "this is %s where %s is needed, so the result is always absent",
                 kinds_in_words(check, kinds), kinds_in_words(check, wanted));
  return false;
}

/* Both operands must be of the same one of the `allowed` kinds. */
static void check_pair(OperandCheck *check, const Expr *expr, unsigned allowed, const char *verb) {
  unsigned a = inferred_of(check->inference, expr->left).kinds;
  unsigned b = inferred_of(check->inference, expr->right).kinds;
  if (check_operand(check, expr->left, allowed) && check_operand(check, expr->right, allowed) &&
      a && b && !(a & b & allowed))
    diagnose_error(check->diagnostics, expr->span, "%s and %s cannot be %s%s",
                   kinds_in_words(check, a), kinds_in_words(check, b), verb,
                   expr->kind == EXPR_ADD && (a | b) & KIND_STRING
                       ? "; to put a value into a string, write \"text {value}\""
                       : "");
}

static void check_equality(OperandCheck *check, const Expr *expr) {
  unsigned a = inferred_of(check->inference, expr->left).kinds;
  unsigned b = inferred_of(check->inference, expr->right).kinds;
  if (a && b && !(a & b))
    diagnose_warning(check->diagnostics, expr->span, "%s never equals %s", kinds_in_words(check, a),
                     kinds_in_words(check, b));
  for (const Expr *side = expr->left; side; side = side == expr->left ? expr->right : NULL)
    if (side->kind == EXPR_CONSTANT && value_is_absent(side->constant))
      diagnose_warning(check->diagnostics, expr->span,
                       "absent equals nothing, not even absent; test with 'has'");
}

static void check_by_kind(OperandCheck *check, const Expr *expr) {
  switch (expr->kind) {
  case EXPR_ADD:
    check_pair(check, expr, KIND_NUMBER | KIND_STRING | KIND_LIST, "added");
    break;
  case EXPR_SUBTRACT ... EXPR_REMAINDER:
    check_operand(check, expr->left, KIND_NUMBER);
    check_operand(check, expr->right, KIND_NUMBER);
    break;
  case EXPR_LESS ... EXPR_GREATER_EQUAL:
    check_pair(check, expr, KIND_NUMBER | KIND_STRING, "put in order");
    break;
  case EXPR_EQUAL ... EXPR_NOT_EQUAL:
    check_equality(check, expr);
    break;
  case EXPR_IN:
    check_operand(check, expr->right, KIND_CONTAINER);
    break;
  case EXPR_MATCH:
    check_operand(check, expr->left, KIND_STRING);
    break;
  case EXPR_MEMBER:
    check_operand(check, expr->left, KIND_OBJECT);
    break;
  case EXPR_INDEX:
    check_operand(check, expr->left, KIND_CONTAINER);
    break;
  case EXPR_SLICE:
    check_operand(check, expr->left, KIND_STRING | KIND_LIST);
    check_operand(check, expr->right, KIND_NUMBER);
    check_operand(check, expr->third, KIND_NUMBER);
    break;
  case EXPR_FUNCTION:
    check_operand(check, expr->items, builtin_functions[expr->slot].takes[0]);
    check_operand(check, expr->items->next, builtin_functions[expr->slot].takes[1]);
    break;
  default:
    break;
  }
}

void check_operands(const Inference *inference, const Expr *operation, Diagnostics *diagnostics) {
  OperandCheck check = {inference, diagnostics};
  check_by_kind(&check, operation);
  arena_free(&check.arena);
}
