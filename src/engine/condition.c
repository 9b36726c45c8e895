/* The expressions that are true or false. */
#include "engine/eval.h"

#include "engine/compare.h"
#include "engine/indexes.h"
#include "engine/loop.h"
#include "engine/shape.h"

static bool contains(Machine *machine, Value container, Value item) {
  if (container.kind == VALUE_ROW)
    return !value_is_absent(eval_entry_of(machine, container, item));
  if (value_is_sequence(container) && !machine_spend(machine, value_count(container) / 8))
    return false;
  if (container.kind == VALUE_LIST) {
    for (size_t i = 0; i < container.size; i++)
      if (values_equal(machine, item, container.items[i]))
        return true;
    return false;
  }
  if (container.kind != VALUE_JSON)
    return false;
  if (container.node->type == NODE_OBJECT)
    return item.kind == VALUE_STRING &&
           indexes_member(machine, container.node, (JsonKey[]){json_key(value_text(item))});
  JSON_EACH (element, container.node)
    if (values_equal(machine, item, machine_value_of(machine, element)))
      return true;
  return false;
}

static bool matches(Machine *machine, const Pattern *pattern, Str text) {
  if (!machine_spend(machine, text.size / BYTES_PER_STEP))
    return false;
  if (!machine->matcher)
    machine->matcher = matcher_new();
  PatternOutcome outcome = pattern_search(pattern, machine->matcher, text, 0, NULL);
  if (outcome == PATTERN_GAVE_UP)
    machine->limit = "a rule's pattern is over the match limit of 10,000,000 steps";
  return outcome == PATTERN_MATCH;
}

Verdict eval_comparison(Machine *machine, const Expr *comparison, Value a, Value b) {
  if (value_is_absent(a) || value_is_absent(b))
    return VERDICT_UNKNOWN;
  ExprKind kind = comparison->kind;
  if (kind == EXPR_EQUAL || kind == EXPR_NOT_EQUAL)
    return values_equal(machine, a, b) == (kind == EXPR_EQUAL);
  if (kind == EXPR_IN)
    return contains(machine, b, a);
  if (kind == EXPR_MATCH)
    return a.kind == VALUE_STRING ? matches(machine, comparison->pattern, value_text(a))
                                  : VERDICT_UNKNOWN;
  int order;
  return values_order(a, b, &order) ? eval_order_holds(kind, order) : VERDICT_UNKNOWN;
}

/* Outside an `expect`, what cannot be compared is unequal, and in no order. */
static Verdict test_comparison(Machine *machine, const Expr *expr) {
  Value a = eval(machine, expr->left);
  Value b = value_is_absent(a) ? a : eval(machine, expr->right);
  Verdict verdict = eval_comparison(machine, expr, a, b);
  return verdict != VERDICT_UNKNOWN || expr->in_expect ? verdict : expr->kind == EXPR_NOT_EQUAL;
}

typedef struct {
  const Expr *condition;
  bool wanted;
} ItemSearch;

static bool is_other_item(Machine *machine, void *context) {
  const ItemSearch *search = context;
  return eval_test(machine, search->condition) != search->wanted;
}

bool eval_test_finds(Machine *machine, const Expr *quantifier, bool wanted) {
  return !loop_run(machine, quantifier->loop, loop_items(machine, quantifier->loop), false,
                   is_other_item, &(ItemSearch){quantifier->left, wanted});
}

/* `decisive` is the verdict that settles it from either side. */
static Verdict connect(Machine *machine, const Expr *expr, Verdict decisive) {
  Verdict left = eval_condition(machine, expr->left);
  if (left == decisive)
    return left;
  Verdict right = eval_condition(machine, expr->right);
  return left != VERDICT_UNKNOWN || right == decisive ? right : VERDICT_UNKNOWN;
}

static Verdict negate(Verdict verdict) {
  return verdict == VERDICT_UNKNOWN ? verdict : verdict == VERDICT_NO;
}

/* Under an `expect`, a test against a JSON Schema gives absent when it cannot tell. */
static Verdict test_value(Machine *machine, const Expr *expr) {
  Value value = eval(machine, expr);
  return expr->in_expect && value_is_absent(value) ? VERDICT_UNKNOWN : value_is_true(value);
}

Verdict eval_condition(Machine *machine, const Expr *expr) {
  switch (expr->kind) {
  case EXPR_ANY:
    return eval_test_finds(machine, expr, true);
  case EXPR_ALL:
    return !eval_test_finds(machine, expr, false);
  case EXPR_OR:
    return connect(machine, expr, VERDICT_YES);
  case EXPR_AND:
    return connect(machine, expr, VERDICT_NO);
  case EXPR_NOT:
    return negate(eval_condition(machine, expr->left));
  case EXPR_HAS:
    return !value_is_absent(eval(machine, expr->left));
  case EXPR_IS: {
    const Type *type = shape_tested(machine, expr);
    return !type || shape_fit(machine, type, eval(machine, expr->left)) >= expr->slot;
  }
  case EXPR_EQUAL ... EXPR_MATCH:
    return test_comparison(machine, expr);
  default:
    return test_value(machine, expr);
  }
}
