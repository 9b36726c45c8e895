/* The expressions that are true or false. */
#include "engine/eval.h"

#include "engine/compare.h"
#include "engine/key.h"
#include "engine/shape.h"

static bool contains(Machine *machine, Value container, Value item) {
  Str key;
  if (container.kind == VALUE_ROW) {
    const Cell *cell = container.row->entries.count && key_encode(machine, item, &key)
                           ? map_get(&container.row->entries, key)
                           : NULL;
    return cell && !value_is_absent(state_live(cell->value));
  }
  if (container.kind == VALUE_LIST) {
    for (size_t i = 0; i < container.size; i++)
      if (values_equal(machine, item, container.items[i]))
        return true;
    return false;
  }
  if (container.kind != VALUE_JSON)
    return false;
  if (container.node->type == NODE_OBJECT)
    return item.kind == VALUE_STRING && json_find(container.node, json_key(value_text(item)));
  JSON_EACH (element, container.node)
    if (values_equal(machine, item, machine_value_of(machine, element)))
      return true;
  return false;
}

static bool matches(Machine *machine, const Pattern *pattern, Str text) {
  if (!machine->matcher)
    machine->matcher = matcher_new();
  PatternOutcome outcome = pattern_search(pattern, machine->matcher, text, 0, NULL);
  if (outcome == PATTERN_GAVE_UP)
    machine->limit = "a rule's pattern is over the match limit of 10,000,000 steps";
  return outcome == PATTERN_MATCH;
}

static Verdict compare(Machine *machine, const Expr *expr) {
  Value a = eval(machine, expr->left);
  if (value_is_absent(a))
    return VERDICT_UNKNOWN;
  Value b = eval(machine, expr->right);
  if (value_is_absent(b))
    return VERDICT_UNKNOWN;
  if (expr->kind == EXPR_EQUAL || expr->kind == EXPR_NOT_EQUAL)
    return values_equal(machine, a, b) == (expr->kind == EXPR_EQUAL);
  if (expr->kind == EXPR_IN)
    return contains(machine, b, a);
  if (expr->kind == EXPR_MATCH)
    return a.kind == VALUE_STRING ? matches(machine, expr->pattern, value_text(a))
                                  : VERDICT_UNKNOWN;

  int order;
  if (a.kind == VALUE_INTEGER && b.kind == VALUE_INTEGER)
    order = (a.integer > b.integer) - (a.integer < b.integer);
  else if (!values_order(a, b, &order))
    return VERDICT_UNKNOWN;
  return expr->kind == EXPR_LESS         ? order < 0
         : expr->kind == EXPR_LESS_EQUAL ? order <= 0
         : expr->kind == EXPR_GREATER    ? order > 0
                                         : order >= 0;
}

/* Whether the loop has an item for which the condition is `wanted`. */
static bool finds(Machine *machine, const Expr *quantifier, bool wanted) {
  Iterator source = eval_loop_source(machine, quantifier->loop);
  while (eval_loop_step(machine, quantifier->loop, &source))
    if (eval_test(machine, quantifier->left) == wanted)
      return true;
  return false;
}

bool eval_test(Machine *machine, const Expr *expr) {
  switch (expr->kind) {
  case EXPR_AND:
    return eval_test(machine, expr->left) && eval_test(machine, expr->right);
  case EXPR_OR:
    return eval_test(machine, expr->left) || eval_test(machine, expr->right);
  case EXPR_NOT:
    return !eval_test(machine, expr->left);
  case EXPR_HAS:
    return !value_is_absent(eval(machine, expr->left));
  case EXPR_IS:
    return shape_matches(machine, expr->type, eval(machine, expr->left));
  case EXPR_ANY:
    return finds(machine, expr, true);
  case EXPR_ALL:
    return !finds(machine, expr, false);
  case EXPR_NOT_EQUAL:
    return compare(machine, expr) != VERDICT_NO;
  default:
    return expr_is_comparison(expr) ? compare(machine, expr) == VERDICT_YES
                                    : value_is_true(eval(machine, expr));
  }
}

Verdict eval_verdict(Machine *machine, const Expr *expr) {
  if (expr_is_comparison(expr))
    return compare(machine, expr);
  if (expr->kind != EXPR_AND && expr->kind != EXPR_OR && expr->kind != EXPR_NOT)
    return eval_test(machine, expr);
  Verdict left = eval_verdict(machine, expr->left);
  if (expr->kind == EXPR_NOT)
    return left == VERDICT_UNKNOWN ? left : left == VERDICT_NO;
  Verdict decisive = expr->kind == EXPR_OR ? VERDICT_YES : VERDICT_NO;
  if (left == decisive)
    return left;
  Verdict right = eval_verdict(machine, expr->right);
  return right == decisive || left != VERDICT_UNKNOWN ? right : VERDICT_UNKNOWN;
}
