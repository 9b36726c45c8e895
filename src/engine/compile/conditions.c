/* Compiles the expressions that are true or false. It mirrors condition.c. */
#include "engine/compile/route.h"

#include "engine/shape.h"

/* A constant list with more items than this is searched by a hash. */
enum { LINEAR_SEARCH_MAX = 4 };

static Verdict by_plain_evaluator(Route *route, const Expr *expr) {
  return route_test(route, (OpSpec){op_test, AREA_ALL, {.expr = expr}, .needs_names = true});
}

Operand compile_tested(Route *route, Operand value, Operand other) {
  bool names_strings = other.is_constant && other.value->size > 0 &&
                       (other.kind == VALUE_STRING || other.kind == VALUE_LIST);
  return names_strings ? operand_identify(route, value) : value;
}

static const Map *set_of(Code *code, Value list) {
  uintptr_t words[] = {(uintptr_t)list.items, list.size};
  Map *set = MAP_PUT(&code->sets, ((Str){(const char *)words, sizeof words}), Map);
  for (size_t i = set->count ? list.size : 0; i < list.size; i++)
    if (list.items[i].kind == VALUE_STRING)
      map_obtain(set, value_text(list.items[i]), 0);
  return set;
}

bool compile_less(Route *route, Operand a, Operand b) {
  return route_test(route, (OpSpec){op_less, .in = {&a, &b}}) == VERDICT_YES;
}

static bool order_integers(Route *route, ExprKind comparison, Operand a, Operand b) {
  bool asks_less = comparison == EXPR_LESS || comparison == EXPR_GREATER_EQUAL;
  return compile_less(route, asks_less ? a : b, asks_less ? b : a) ==
         (comparison == EXPR_LESS || comparison == EXPR_GREATER);
}

static bool is_sequence(Operand operand) {
  return operand.kind == VALUE_LIST || operand.kind == OUTCOME_ARRAY;
}

static bool compile_equality(Route *route, Operand a, Operand b) {
  if (a.kind != b.kind && !(is_sequence(a) && is_sequence(b)))
    return false;
  b = operand_content(route, b);
  a = compile_tested(route, operand_content(route, a), b);
  OpSpec spec = {a.kind == VALUE_STRING    ? op_equal_strings
                 : a.kind == VALUE_INTEGER ? op_equal_integers
                                           : op_equal,
                 .in = {&a, &b}};
  spec.area = a.kind == VALUE_ROW ? AREA_NONE : area_of_inputs(&spec);
  return route_test(route, spec) == VERDICT_YES;
}

static bool is_in_tuple(Route *route, Operand value, Operand tuple) {
  for (size_t i = 0; i < tuple.count; i++)
    if (compile_equality(route, value, tuple.items[i]))
      return true;
  return false;
}

static Verdict compare(Route *route, const Expr *expr, Operand a, Operand b) {
  if (expr->kind <= EXPR_NOT_EQUAL)
    return compile_equality(route, a, b) == (expr->kind == EXPR_EQUAL);
  if (expr->kind == EXPR_IN && b.kind == VALUE_ROW)
    return compile_entry(route, b, a).kind != VALUE_ABSENT;
  if (expr->kind == EXPR_IN && b.items)
    return is_in_tuple(route, a, b);
  b = operand_content(route, b);
  a = compile_tested(route, operand_content(route, a), b);
  if (a.kind == VALUE_INTEGER && b.kind == VALUE_INTEGER && expr->kind <= EXPR_GREATER_EQUAL)
    return order_integers(route, expr->kind, a, b);
  if (expr->kind == EXPR_IN && a.kind == VALUE_STRING && !a.is_constant && b.kind == VALUE_LIST &&
      b.is_constant && b.value->size > LINEAR_SEARCH_MAX)
    return route_test(route,
                      (OpSpec){op_in_set, .data.set = set_of(route->code, *b.value), .in = {&a}});
  OpSpec spec = {op_compare, .data.expr = expr, .in = {&a, &b}};
  spec.area = area_of_inputs(&spec);
  return route_test(route, spec);
}

static Verdict compile_comparison(Route *route, const Expr *expr) {
  Operand a = compile_value(route, expr->left);
  Operand b = a.kind == VALUE_ABSENT ? a : compile_value(route, expr->right);
  Verdict verdict = b.kind == VALUE_ABSENT ? VERDICT_UNKNOWN : compare(route, expr, a, b);
  return verdict != VERDICT_UNKNOWN || expr->in_expect ? verdict : expr->kind == EXPR_NOT_EQUAL;
}

/* The type of an EXPR_IS on this route, or NULL: see shape_tested. */
static const Type *type_tested(Route *route, const Expr *test, Operand value) {
  if (test->type)
    return test->type;
  Operand name = operand_identify(route, compile_value(route, test->right->left));
  return shape_of_method(test->right, name.is_constant ? *name.value : ABSENT,
                         (Value){.kind = value.kind == VALUE_ABSENT ? VALUE_ABSENT : VALUE_NULL});
}

static Fit compile_fit(Route *route, const Type *type, Operand value) {
  OpSpec spec = {op_fit, .data.type = type, .in = {&value}};
  spec.area = area_of_inputs(&spec);
  return (Fit)route_outcome(route, spec);
}

static Verdict compile_shape_test(Route *route, const Expr *test) {
  Operand value = compile_value(route, test->left);
  const Type *type = type_tested(route, test, value);
  if (!type || value.kind == VALUE_ABSENT)
    return !type;
  if (value.items)
    value = operand_whole(route, value);
  if (shape_goes_by_kind(type, *value.value))
    return shape_fit(route->machine, type, *value.value) >= test->slot;
  return type->reads_context ? by_plain_evaluator(route, test)
                             : compile_fit(route, type, value) >= test->slot;
}

bool compile_fits_in_full(Route *route, const Expr *test) {
  Operand value = compile_value(route, test->left);
  const Type *type = type_tested(route, test, value);
  return type && !type->reads_context &&
         (value.kind == OUTCOME_OBJECT || value.kind == OUTCOME_ARRAY) &&
         compile_fit(route, type, value) == FIT_FULL;
}

/* `decisive` is the verdict that settles it from either side. */
static Verdict compile_connective(Route *route, const Expr *expr, Verdict decisive) {
  Verdict left = compile_condition(route, expr->left);
  if (left == decisive)
    return left;
  Verdict right = compile_condition(route, expr->right);
  return left != VERDICT_UNKNOWN || right == decisive ? right : VERDICT_UNKNOWN;
}

Verdict compile_condition(Route *route, const Expr *expr) {
  if (!route_has_room(route))
    return by_plain_evaluator(route, expr);
  Verdict verdict;
  Outcome kind;
  switch (expr->kind) {
  case EXPR_ANY ... EXPR_ALL:
    kind = compile_loop(route, op_search, expr->loop, (Rest){REST_SEARCH, .expr = expr}).kind;
    return (kind == VERDICT_YES) == (expr->kind == EXPR_ANY);
  case EXPR_OR:
    return compile_connective(route, expr, VERDICT_YES);
  case EXPR_AND:
    return compile_connective(route, expr, VERDICT_NO);
  case EXPR_NOT:
    verdict = compile_condition(route, expr->left);
    return verdict == VERDICT_UNKNOWN ? verdict : verdict == VERDICT_NO;
  case EXPR_HAS:
    return compile_value(route, expr->left).kind != VALUE_ABSENT;
  case EXPR_IS:
    return compile_shape_test(route, expr);
  case EXPR_EQUAL ... EXPR_MATCH:
    return compile_comparison(route, expr);
  default:
    kind = compile_value(route, expr).kind;
    return expr->in_expect && kind == VALUE_ABSENT ? VERDICT_UNKNOWN : kind > OUTCOME_FALSE;
  }
}
