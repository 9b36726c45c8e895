/* The expressions that are true or false. */
#include "engine/eval.h"

#include "engine/compare.h"
#include "engine/indexes.h"
#include "engine/key.h"
#include "engine/shape.h"

static bool contains(Machine *machine, Value container, Value item) {
  Str key;
  if (container.kind == VALUE_ROW) {
    const Cell *cell = container.row->entries.count && key_encode(machine, item, &key)
                           ? map_get(&container.row->entries, key)
                           : NULL;
    return cell && !value_is_absent(state_live(&cell->value));
  }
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

/* For a comparison with absent, or an ordering of two types. */
static Verdict undecided(const Expr *comparison) {
  return comparison->in_expect ? VERDICT_UNKNOWN : comparison->kind == EXPR_NOT_EQUAL;
}

static Value right_operand(Machine *machine, const Expr *expr) {
  return expr->right->kind == EXPR_CONSTANT ? expr->right->constant : eval(machine, expr->right);
}

OUT_OF_LINE static Verdict test_any_equality(Machine *machine, const Expr *expr) {
  Value a = eval(machine, expr->left);
  if (value_is_absent(a))
    return undecided(expr);
  Value b = right_operand(machine, expr);
  if (value_is_absent(b))
    return undecided(expr);
  return values_equal(machine, a, b) == (expr->kind == EXPR_EQUAL);
}

/* Most compare a member of the frame with something stored, which needs no decoding. */
static Verdict test_equality(Machine *machine, const Expr *expr) {
  const JsonNode *node = eval_node_at_hand(machine, expr->left);
  const Value *stored = node ? eval_stored(machine, expr->right) : NULL;
  bool wants_equal = expr->kind == EXPR_EQUAL;
  if (stored && stored->kind == VALUE_STRING && json_is_plain_string(node))
    return str_equal(json_raw_string(node), value_text(*stored)) == wants_equal;
  if (stored && stored->kind == VALUE_INTEGER && json_is_count(node))
    return ((int64_t)json_digits(json_text(node)) == stored->integer) == wants_equal;
  return test_any_equality(machine, expr);
}

static Verdict test_order(Machine *machine, const Expr *expr) {
  Value a = eval(machine, expr->left);
  if (value_is_absent(a))
    return undecided(expr);
  Value b = right_operand(machine, expr);
  int order;
  if (a.kind == VALUE_INTEGER && b.kind == VALUE_INTEGER)
    order = (a.integer > b.integer) - (a.integer < b.integer);
  else if (!values_order(a, b, &order))
    return undecided(expr);
  return expr->kind == EXPR_LESS         ? order < 0
         : expr->kind == EXPR_LESS_EQUAL ? order <= 0
         : expr->kind == EXPR_GREATER    ? order > 0
                                         : order >= 0;
}

static Verdict test_in(Machine *machine, const Expr *expr) {
  Value item = eval(machine, expr->left);
  Value container = value_is_absent(item) ? item : right_operand(machine, expr);
  return value_is_absent(container) ? undecided(expr) : contains(machine, container, item);
}

static Verdict test_match(Machine *machine, const Expr *expr) {
  Value text = eval(machine, expr->left);
  return text.kind == VALUE_STRING ? matches(machine, expr->pattern, value_text(text))
                                   : undecided(expr);
}

/* Whether the loop has an item for which the condition is `wanted`. */
static bool finds(Machine *machine, const Expr *quantifier, bool wanted) {
  Iterator source = eval_loop_source(machine, quantifier->loop);
  while (eval_loop_step(machine, quantifier->loop, &source))
    if (eval_test(machine, quantifier->left) == wanted)
      return true;
  return false;
}

static Verdict test_any(Machine *machine, const Expr *expr) {
  return finds(machine, expr, true);
}

static Verdict test_all(Machine *machine, const Expr *expr) {
  return !finds(machine, expr, false);
}

/* `decisive` is the verdict that settles it from either side. */
static inline Verdict connect(Machine *machine, const Expr *expr, Verdict decisive) {
  Verdict left = eval_condition(machine, expr->left);
  if (left == decisive)
    return left;
  if (left != VERDICT_UNKNOWN)
    return eval_condition(machine, expr->right);
  return eval_condition(machine, expr->right) == decisive ? decisive : VERDICT_UNKNOWN;
}

static Verdict test_and(Machine *machine, const Expr *expr) {
  return connect(machine, expr, VERDICT_NO);
}

static Verdict test_or(Machine *machine, const Expr *expr) {
  return connect(machine, expr, VERDICT_YES);
}

static Verdict test_not(Machine *machine, const Expr *expr) {
  Verdict verdict = eval_condition(machine, expr->left);
  return verdict == VERDICT_UNKNOWN ? verdict : verdict == VERDICT_NO;
}

static Verdict test_has(Machine *machine, const Expr *expr) {
  return eval_is_member_path(expr->left) ? eval_path_node(machine, expr->left) != NULL
                                         : !value_is_absent(eval(machine, expr->left));
}

static Verdict test_value(Machine *machine, const Expr *expr) {
  return value_is_true(eval(machine, expr));
}

/* A test against a JSON Schema gives absent when it cannot tell. */
static Verdict test_function(Machine *machine, const Expr *call) {
  Value value = eval(machine, call);
  return call->in_expect && value_is_absent(value) ? VERDICT_UNKNOWN : value_is_true(value);
}

static Verdict test_call(Machine *machine, const Expr *call) {
  eval_bind_arguments(machine, call);
  return machine_spend(machine, 1) ? eval_condition(machine, call->decl->expr) : VERDICT_NO;
}

static Verdict test_stored(Machine *machine, const Expr *expr) {
  const Value *stored = eval_stored(machine, expr);
  return stored ? value_is_true(state_live(stored)) : test_value(machine, expr);
}

Verdict (*const condition_evaluators[])(Machine *machine, const Expr *expr) = {
    [EXPR_CONSTANT... EXPR_GLOBAL] = test_stored,
    [EXPR_FACT... EXPR_PATH] = test_value,
    [EXPR_MEMBER] = test_stored,
    [EXPR_INDEX... EXPR_METHOD] = test_value,
    [EXPR_CALL] = test_call,
    [EXPR_FUNCTION] = test_function,
    [EXPR_TEXT... EXPR_MAP] = test_value,
    [EXPR_ANY] = test_any,
    [EXPR_ALL] = test_all,
    [EXPR_FIRST] = test_value,
    [EXPR_OR] = test_or,
    [EXPR_AND] = test_and,
    [EXPR_NOT] = test_not,
    [EXPR_HAS] = test_has,
    [EXPR_IS] = shape_eval,
    [EXPR_EQUAL... EXPR_NOT_EQUAL] = test_equality,
    [EXPR_LESS... EXPR_GREATER_EQUAL] = test_order,
    [EXPR_IN] = test_in,
    [EXPR_MATCH] = test_match,
    [EXPR_DEFAULT... EXPR_REMAINDER] = test_value,
};
