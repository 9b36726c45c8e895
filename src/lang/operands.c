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

static const char sides[] = "client, backend";

/* The only strings that a fact or a function gives, or NULL. */
static const char *words_given(const Expr *expr) {
  if (expr->kind == EXPR_FUNCTION && expr->slot == FUNCTION_TYPE)
    return "null, boolean, number, string, array, object, row, schema, absent";
  if (expr->kind != EXPR_FACT)
    return NULL;
  return expr->slot == FACT_SIDE || expr->slot == FACT_PEER ? sides
         : expr->slot == FACT_FRAMING                       ? "lines, content-length, u32be"
         : expr->slot == FACT_FORM   ? "trace, records, fixture, lines, array, document"
         : expr->slot == FACT_ENDING ? "whole, cut, unknown"
                                     : NULL;
}

static void check_among(OperandCheck *check, const Expr *expr, const char *words) {
  if (!words || !expr || expr->kind != EXPR_CONSTANT)
    return;
  bool is_list = expr->constant.kind == VALUE_LIST;
  for (size_t i = 0; i < (is_list ? expr->constant.size : 1); i++) {
    Value word = is_list ? expr->constant.items[i] : expr->constant;
    if (word.kind == VALUE_STRING &&
        !strstr(arena_printf(&check->arena, ", %s,", words),
                arena_printf(&check->arena, ", %.*s,", STR_ARG(value_text(word)))))
      diagnose_warning(check->diagnostics, expr->span, "'%.*s' is none of these: %s",
                       STR_ARG(value_text(word)), words);
  }
}

static void check_arguments(OperandCheck *check, const Expr *call) {
  const Expr *first = call->items;
  const Expr *last = first;
  while (last->next)
    last = last->next;
  check_operand(check, first, builtin_functions[call->slot].takes[0]);
  check_operand(check, first->next, builtin_functions[call->slot].takes[1]);
  switch (call->slot) {
  case FUNCTION_CAPTURED:
  case FUNCTION_FRAMES_FROM:
  case FUNCTION_FRAMES_LOST:
    check_among(check, first, sides);
    break;
  case FUNCTION_LOST_SINCE:
    check_among(check, first->next, sides);
    break;
  case FUNCTION_CODE_UNITS:
  case FUNCTION_TEXT_WIDTH:
  case FUNCTION_TEXT_OFFSET:
    check_among(check, last, "utf-8, utf-16, utf-32");
    break;
  default:
    break;
  }
}

static void check_equality(OperandCheck *check, const Expr *expr) {
  unsigned a = inferred_of(check->inference, expr->left).kinds;
  unsigned b = inferred_of(check->inference, expr->right).kinds;
  if (a && b && !(a & b))
    diagnose_warning(check->diagnostics, expr->span, "%s never equals %s", kinds_in_words(check, a),
                     kinds_in_words(check, b));
  check_among(check, expr->right, words_given(expr->left));
  check_among(check, expr->left, words_given(expr->right));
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
    check_among(check, expr->right, words_given(expr->left));
    break;
  case EXPR_OR:
  case EXPR_AND:
    if (expr->right->kind == EXPR_CONSTANT && expr->right->constant.kind > VALUE_BOOLEAN)
      diagnose_warning(check->diagnostics, expr->right->span,
                       "this is always true; to compare with several values, write 'x in [a, b]'");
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
    check_arguments(check, expr);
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

/* The same var, or entries of the same table. */
static bool is_same_place(const Expr *a, const Expr *b) {
  return a->kind == b->kind &&
         (a->kind == EXPR_INDEX ? is_same_place(a->left, b->left)
                                : a->kind == EXPR_GLOBAL && a->decl == b->decl);
}

void check_timed(const Inference *inference, const Expr *target, Diagnostics *diagnostics) {
  unsigned stored = 0;
  VEC_EACH (flow, &inference->flows)
    if (flow->place && flow->source && is_same_place(flow->place, target))
      stored |= flow->source->kind == EXPR_PATH ? KIND_STRING /* or other JSON, which is no row */
                                                : inferred_of(inference, flow->source).kinds;
  if (stored && !(stored & KIND_OBJECT))
    diagnose_warning(diagnostics, target->span,
                     "a deadline needs a row, so this one never comes; store {} here");
}

void check_looped(const Inference *inference, const Expr *source, Diagnostics *diagnostics) {
  unsigned kinds = inferred_of(inference, source).kinds;
  if (kinds && !(kinds & (KIND_LIST | KIND_OBJECT)))
    diagnose_warning(diagnostics, source->span, "this has no elements to go through%s",
                     kinds & KIND_NUMBER ? "; to count, write range(0, n)" : "");
}
