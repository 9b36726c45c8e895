/* Conditions. They give no value: each goes on at one label or another. */
#include "compile/lower.h"

static void decide(Lowering *lowering, bool holds, Targets targets) {
  builder_jump(&lowering->builder, holds ? targets.yes : targets.no);
}

static void branch(Lowering *lowering, Op op, Targets targets) {
  builder_branch(&lowering->builder, op, (Targets){targets.yes, targets.no});
}

static Targets negated(Targets targets) {
  return (Targets){targets.no, targets.yes, targets.unknown};
}

static void by_plain_evaluator(Lowering *lowering, const Expr *expr, Targets targets) {
  builder_branch(&lowering->builder, (Op){OP_TEST, .expr = expr, .bindings = lowering->bindings},
                 targets);
}

void lower_require_value(Lowering *lowering, Operand operand, Label otherwise) {
  Builder *builder = &lowering->builder;
  if (operand_is_absent(operand))
    builder_jump(builder, otherwise);
  else if (operand.known || operand.form == OPERAND_TUPLE)
    return;
  else if (operand.form == OPERAND_PATH && operand.path->parent)
    builder_require(builder, (Op){OP_HAS_NODE, .a = builder_path_slot(builder, operand.path)},
                    otherwise);
  else
    builder_require(builder, (Op){OP_HAS, .a = builder_load(builder, operand)}, otherwise);
}

/* `a and b`. With `targets` negated, and the operands too, it is `a or b`. */
static void lower_both(Lowering *lowering, const Expr *expr, Targets targets, bool is_negated) {
  Builder *builder = &lowering->builder;
  Label holds = label_new(builder);
  Targets left = {holds, targets.no, targets.unknown ? label_new(builder) : NOWHERE};
  lower_test(lowering, expr->left, is_negated ? negated(left) : left);
  label_place(builder, holds);
  lower_test(lowering, expr->right, is_negated ? negated(targets) : targets);
  if (left.unknown == NOWHERE)
    return;
  /* After an unknown, only the other operand's failing still decides. */
  label_place(builder, left.unknown);
  targets.yes = targets.unknown;
  lower_test(lowering, expr->right, is_negated ? negated(targets) : targets);
}

static void lower_comparison(Lowering *lowering, const Expr *expr, Targets targets) {
  Builder *builder = &lowering->builder;
  if (!expr->in_expect)
    targets.unknown = expr->kind == EXPR_NOT_EQUAL ? targets.yes : targets.no;
  Operand a = lower_value(lowering, expr->left);
  Operand b = operand_is_absent(a) ? a : lower_value(lowering, expr->right);
  if (operand_is_absent(b)) {
    builder_jump(builder, targets.unknown);
    return;
  }
  /* Under an `expect`, an ordering or a match can be unknown too, which a value cannot say. */
  bool is_sure = !expr->in_expect || expr->kind <= EXPR_NOT_EQUAL || expr->kind == EXPR_IN;
  const Value *folded = is_sure ? lower_fold(lowering, expr, a, b) : NULL;
  if (folded) {
    decide(lowering, value_is_true(*folded), targets);
    return;
  }
  Op op = {expr->kind <= EXPR_NOT_EQUAL ? OP_EQUAL : OP_COMPARE, .expr = expr};
  op.a = builder_load(builder, a);
  op.b = builder_load(builder, b);
  builder_branch(builder, op, expr->kind == EXPR_NOT_EQUAL ? negated(targets) : targets);
}

/* Whether a condition within the type can name a local, as one in a named shape cannot. */
static bool may_use_locals(const Type *type) {
  if (type->kind == TYPE_WHERE || type->kind == TYPE_NAMED)
    return type->kind == TYPE_WHERE;
  for (const TypeMember *member = type_members(type); member; member = member->next)
    if (may_use_locals(member->type))
      return true;
  for (const Type *inner = type->inner; inner; inner = inner->next)
    if (may_use_locals(inner))
      return true;
  return false;
}

static void lower_type_test(Lowering *lowering, Operand value, const Type *type, Targets targets) {
  Builder *builder = &lowering->builder;
  bool is_string = value.known && value.known->kind == VALUE_STRING;
  if (operand_is_absent(value) || (is_string && type->sure_bits & 1 << NODE_STRING))
    decide(lowering, is_string, targets);
  else if (value.form == OPERAND_PATH && value.path->parent)
    branch(lowering, (Op){OP_NODE_IS, .a = builder_path_slot(builder, value.path), .type = type},
           targets);
  else
    branch(lowering, (Op){OP_IS, .a = builder_load(builder, value), .type = type}, targets);
}

static void lower_shape_test(Lowering *lowering, const Expr *test, Targets targets) {
  Operand name = test->type ? (Operand){0} : lower_value(lowering, test->right->left);
  if (test->slot == FIT_STRICT || (test->type && may_use_locals(test->type))) {
    by_plain_evaluator(lowering, test, targets);
    return;
  }
  if (!test->type && !name.known) {
    Op op = {OP_METHOD_IS, .b = builder_load(&lowering->builder, name), .expr = test->right};
    op.a = builder_load(&lowering->builder, lower_value(lowering, test->left));
    branch(lowering, op, targets);
    return;
  }
  const Method *method = test->type ? NULL : method_named(test->right->decl, *name.known);
  const Type *type = test->type ? test->type : method_shape(method, test->right->slot);
  if (!type) {
    decide(lowering, true, targets);
    return;
  }
  Operand value = lower_value(lowering, test->left);
  if (method && method->may_lack_params && test->right->slot == METHOD_PARAMS)
    lower_require_value(lowering, value, targets.yes);
  lower_type_test(lowering, value, type, targets);
}

static void lower_quantifier(Lowering *lowering, const Expr *expr, Targets targets) {
  Label goes_on = label_new(&lowering->builder);
  Label stops = label_new(&lowering->builder);
  bool is_all = expr->kind == EXPR_ALL;
  lower_loop(lowering, expr->loop, false, is_all ? targets : negated(targets));
  lower_test(lowering, expr->left, is_all ? (Targets){goes_on, stops} : (Targets){stops, goes_on});
  lower_loop_end(lowering, goes_on, stops);
}

static void lower_func_test(Lowering *lowering, const Expr *call, Targets targets) {
  const Binding *outer = lowering->bindings;
  lowering->bindings = lower_arguments(lowering, call);
  lower_test(lowering, call->decl->expr, (Targets){targets.yes, targets.no});
  lowering->bindings = outer;
}

static void lower_if_test(Lowering *lowering, const Expr *expr, Targets targets) {
  Label first = label_new(&lowering->builder);
  Label second = label_new(&lowering->builder);
  lower_test(lowering, expr->left, (Targets){first, second});
  label_place(&lowering->builder, first);
  lower_test(lowering, expr->right, (Targets){targets.yes, targets.no});
  label_place(&lowering->builder, second);
  lower_test(lowering, expr->third, (Targets){targets.yes, targets.no});
}

void lower_test(Lowering *lowering, const Expr *expr, Targets targets) {
  if (lowering->builder.here == NOWHERE)
    return;
  if (!lower_has_room(lowering) || expr_is_schema_test(expr) ||
      (expr->kind == EXPR_CALL && !lower_can_inline(expr))) {
    by_plain_evaluator(lowering, expr, targets);
    return;
  }
  switch (expr->kind) {
  case EXPR_AND:
    lower_both(lowering, expr, targets, false);
    break;
  case EXPR_OR:
    lower_both(lowering, expr, negated(targets), true);
    break;
  case EXPR_NOT:
    lower_test(lowering, expr->left, negated(targets));
    break;
  case EXPR_HAS:
    lower_require(lowering, expr->left, false, targets.no);
    builder_jump(&lowering->builder, targets.yes);
    break;
  case EXPR_IS:
    lower_shape_test(lowering, expr, targets);
    break;
  case EXPR_EQUAL ... EXPR_MATCH:
    lower_comparison(lowering, expr, targets);
    break;
  case EXPR_ANY ... EXPR_ALL:
    lower_quantifier(lowering, expr, targets);
    break;
  case EXPR_CALL:
    lower_func_test(lowering, expr, targets);
    break;
  case EXPR_IF:
    lower_if_test(lowering, expr, targets);
    break;
  default:
    lower_require(lowering, expr, true, targets.no);
    builder_jump(&lowering->builder, targets.yes);
  }
}
