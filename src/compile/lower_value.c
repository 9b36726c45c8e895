/* Expressions that give a value, and the binding of names to them. */
#include "compile/lower.h"

enum { NODES_MAX = 30000 };

bool lower_has_room(Lowering *lowering) {
  return ++lowering->nodes <= NODES_MAX && lowering->builder.here != NOWHERE;
}

static Operand constant(Lowering *lowering, Value value) {
  return builder_constant(&lowering->builder, value);
}

static Operand result_of(Lowering *lowering, Op op) {
  op.to = builder_register(&lowering->builder);
  builder_add(&lowering->builder, op);
  return operand_at(op.to);
}

static Operand lent_if(bool is_spliced, Operand operand) {
  operand.needs_lending = is_spliced;
  return operand;
}

static Operand by_plain_evaluator(Lowering *lowering, const Expr *expr) {
  return lent_if(true,
                 result_of(lowering, (Op){OP_EVAL, .expr = expr, .bindings = lowering->bindings}));
}

static Ref load(Lowering *lowering, Operand operand) {
  return builder_load(&lowering->builder, operand);
}

static void move(Lowering *lowering, Ref to, Operand operand) {
  builder_add(&lowering->builder, (Op){OP_MOVE, .to = to, .a = load(lowering, operand)});
}

static Value copy_value(Arena *arena, Value value) {
  if (value.kind == VALUE_STRING || value.kind == VALUE_HUGE)
    value.text = arena_str(arena, value_text(value)).data;
  if (value.kind == VALUE_LIST) {
    Value *items = arena_alloc(arena, value.size * sizeof *items);
    for (size_t i = 0; i < value.size; i++)
      items[i] = copy_value(arena, value.items[i]);
    value.items = items;
  }
  return value;
}

const Value *lower_fold(Lowering *lowering, const Expr *expr, Operand a, Operand b) {
  bool is_call = expr->kind == EXPR_FUNCTION;
  bool has_second = is_call ? expr->items->next : expr->right;
  if (!a.known || (has_second && !b.known))
    return NULL;
  Expr second = {.kind = EXPR_CONSTANT, .constant = has_second ? *b.known : ABSENT};
  Expr first = {EXPR_CONSTANT, .constant = *a.known, .next = has_second ? &second : NULL};
  Expr copy = *expr;
  *(is_call ? &copy.items : &copy.left) = &first;
  copy.right = has_second && !is_call ? &second : NULL;
  Value value;
  if (!lowering->host->fold(lowering->host->context, &copy, &value))
    return NULL;
  Arena *arena = lowering->builder.arena;
  value = copy_value(arena, value);
  return arena_copy(arena, &value, sizeof value);
}

/* A copy that later statements cannot change, for a name that outlives its statement. */
static Operand hold(Lowering *lowering, Operand operand) {
  if (operand.form == OPERAND_TUPLE) {
    Operand *items = arena_alloc(lowering->builder.arena, operand.count * sizeof *items);
    for (size_t i = 0; i < operand.count; i++)
      items[i] = hold(lowering, operand.items[i]);
    operand.items = items;
    return operand;
  }
  if (operand.needs_lending)
    builder_add(&lowering->builder, (Op){OP_LEND, .a = operand.ref});
  operand.needs_lending = false;
  return operand.may_change ? result_of(lowering, (Op){OP_MOVE, .a = operand.ref}) : operand;
}

static const Binding *find_binding(const Lowering *lowering, const Local *local) {
  const Binding *binding = lowering->bindings;
  while (binding && binding->local != local)
    binding = binding->outer;
  return binding;
}

static Binding *binding_copy(Lowering *lowering, Binding binding, const Binding *outer) {
  binding.outer = outer;
  return arena_copy(lowering->builder.arena, &binding, sizeof binding);
}

static bool may_remember(const Expr *source) {
  return source->kind == EXPR_LOCAL || source->kind == EXPR_GLOBAL || source->kind == EXPR_MEMBER ||
         source->kind == EXPR_INDEX || source->kind == EXPR_IF || source->kind == EXPR_DEFAULT ||
         source->kind == EXPR_CALL;
}

/* A binding that knows where its value came from, if that is ever asked. */
static Binding locate(Lowering *lowering, const Local *local, const Expr *source, Operand value) {
  Binding binding = {local, value, .is_in_subject = value.form == OPERAND_PATH};
  if (!local->is_cited || binding.is_in_subject || operand_is_absent(value) ||
      !may_remember(source))
    return binding;
  if (source->kind == EXPR_LOCAL && !source->local->is_reassigned) {
    const Binding *earlier = find_binding(lowering, source->local);
    binding.located_as = earlier ? earlier->located_as : source->local;
    binding.is_in_subject = earlier && earlier->is_in_subject;
    return binding;
  }
  binding.located_as = local;
  builder_add(&lowering->builder,
              (Op){OP_LOCATE, .a = load(lowering, value), .expr = source,
                   .bindings = binding_copy(lowering, binding, lowering->bindings)});
  return binding;
}

void lower_store_binding(Lowering *lowering, const Binding *binding) {
  if (binding->local->is_cited && binding->located_as != binding->local)
    builder_add(&lowering->builder, (Op){OP_BIND, .bindings = binding});
  else
    move(lowering, local_ref(binding->local), binding->operand);
}

const Binding *lower_bind(Lowering *lowering, const Local *local, const Expr *source, Operand value,
                          const Binding *outer) {
  Binding binding = locate(lowering, local, source, value);
  value.may_change &= !local->is_reassigned;
  binding.operand = hold(lowering, value);
  const Binding *bound = binding_copy(lowering, binding, outer);
  if (!local->is_reassigned)
    return bound;
  lower_store_binding(lowering, bound);
  return outer;
}

const Binding *lower_arguments(Lowering *lowering, const Expr *call) {
  const Binding *bindings = NULL;
  const Expr *argument = call->items;
  for (const Local *parameter = call->decl->parameters; parameter; parameter = parameter->next) {
    Operand value = lower_value(lowering, argument);
    /* Nothing changes while a func runs, so its arguments need no copies. */
    bindings = call->decl->kind == DECL_FUNC
                   ? binding_copy(lowering, locate(lowering, parameter, argument, value), bindings)
                   : lower_bind(lowering, parameter, argument, value, bindings);
    argument = argument->next;
  }
  return bindings;
}

/* A parameter has one location, which a call of the same func in an argument would write over. */
bool lower_can_inline(const Expr *call) {
  bool has_cited = false;
  const Expr *argument = call->items;
  for (const Local *parameter = call->decl->parameters; parameter; parameter = parameter->next) {
    if (has_cited && argument->kind > EXPR_PATH &&
        (argument->kind != EXPR_MEMBER || argument->left->kind > EXPR_PATH))
      return false;
    has_cited |= parameter->is_cited;
    argument = argument->next;
  }
  return true;
}

/* One that has no binding is kept where the plain evaluator keeps it. */
static Operand lower_local(const Lowering *lowering, const Local *local) {
  const Binding *binding = find_binding(lowering, local);
  if (binding)
    return binding->operand;
  return (Operand){OPERAND_REF, local_ref(local), .may_change = local->is_reassigned};
}

static Operand lower_fact(Lowering *lowering, Fact fact) {
  if (fact != FACT_SIDE && fact != FACT_PEER)
    return result_of(lowering, (Op){OP_FACT, fact});
  if (lowering->side == FROM_ANYONE)
    return constant(lowering, ABSENT);
  bool is_client = (lowering->side == FROM_CLIENT) == (fact == FACT_SIDE);
  return constant(lowering, value_word(is_client ? "client" : "backend"));
}

static Operand member_of_path(Lowering *lowering, Operand base, JsonKey key) {
  /* What is known of a path is that it is a string or absent, and neither has members. */
  Path *path = base.known ? NULL : builder_path(&lowering->builder, base.path, key);
  if (!path || (path->known && value_is_absent(*path->known)))
    return constant(lowering, ABSENT);
  return (Operand){OPERAND_PATH, .path = path, .known = path->known,
                   .is_selector = path->is_selector};
}

static Operand member_of(Lowering *lowering, Operand base, const Expr *access) {
  if (base.known)
    return constant(lowering, ABSENT);
  if (base.form == OPERAND_PATH)
    return member_of_path(lowering, base, access->field->key);
  return lent_if(access->field->is_spliced,
                 result_of(lowering, (Op){OP_MEMBER, access->slot, .a = load(lowering, base),
                                          .expr = access}));
}

static Operand lower_member(Lowering *lowering, const Expr *access) {
  return member_of(lowering, lower_value(lowering, access->left), access);
}

void lower_require(Lowering *lowering, const Expr *expr, bool is_truth, Label otherwise) {
  Builder *builder = &lowering->builder;
  bool is_member = expr->kind == EXPR_MEMBER;
  Operand value = lower_value(lowering, is_member ? expr->left : expr);
  if (is_member && value.form == OPERAND_REF && !value.known) {
    Op test = {is_truth ? OP_MEMBER_TRUE : OP_HAS_MEMBER, expr->slot, .a = value.ref, .expr = expr};
    builder_require(builder, test, otherwise);
    return;
  }
  if (is_member)
    value = member_of(lowering, value, expr);
  if (!is_truth)
    lower_require_value(lowering, value, otherwise);
  else if (!value.known)
    builder_require(builder, (Op){OP_TRUE, .a = load(lowering, value)}, otherwise);
  else if (!value_is_true(*value.known))
    builder_jump(builder, otherwise);
}

static Operand lower_index(Lowering *lowering, const Expr *access) {
  Builder *builder = &lowering->builder;
  Operand base = lower_value(lowering, access->left);
  if (operand_is_absent(base))
    return base;
  Operand key = lower_value(lowering, access->right);
  if (operand_is_absent(key))
    return key;
  const Value *folded = lower_fold(lowering, access, base, key);
  if (folded)
    return constant(lowering, *folded);
  if (base.form == OPERAND_PATH && key.known && key.known->kind == VALUE_STRING)
    return member_of_path(lowering, base, json_key(value_text(*key.known)));

  bool is_spliced = lowering->program->has_spliced_entries;
  Ref table = load(lowering, base);
  if (key.form == OPERAND_REF)
    return lent_if(is_spliced, result_of(lowering, (Op){OP_ENTRY, .a = table, .b = key.ref}));
  /* Many tables are empty most of the time, and then the key need not be made. */
  Ref to = builder_register(builder);
  Label end = label_new(builder);
  builder_require(builder, (Op){OP_MAY_HOLD, .to = to, .a = table}, end);
  builder_add(builder, (Op){OP_ENTRY, .to = to, .a = table, .b = builder_load_key(builder, key)});
  label_place(builder, end);
  return lent_if(is_spliced, operand_at(to));
}

static Operand lower_method(Lowering *lowering, const Expr *part) {
  Operand name = lower_value(lowering, part->left);
  return name.known ? constant(lowering, method_attribute(part, *name.known))
                    : result_of(lowering, (Op){OP_METHOD, .a = load(lowering, name), .expr = part});
}

static Operand lower_func_call(Lowering *lowering, const Expr *call) {
  if (!lower_can_inline(call))
    return by_plain_evaluator(lowering, call);
  const Binding *outer = lowering->bindings;
  lowering->bindings = lower_arguments(lowering, call);
  Operand value = lower_value(lowering, call->decl->expr);
  lowering->bindings = outer;
  return value;
}

/* With no loss on the connection, there is no need to ask where the value was written. */
static Operand lower_lost_since(Lowering *lowering, const Expr *call) {
  Builder *builder = &lowering->builder;
  Operand answer =
      result_of(lowering, (Op){OP_MOVE, .a = constant(lowering, value_boolean(0)).ref});
  Label end = label_new(builder);
  builder_require(builder, (Op){OP_ANY_LOSS}, end);
  builder_add(builder,
              (Op){OP_EVAL, .to = answer.ref, .expr = call, .bindings = lowering->bindings});
  label_place(builder, end);
  return answer;
}

static Operand lower_function(Lowering *lowering, const Expr *call) {
  if (call->slot == FUNCTION_LOST_SINCE)
    return lower_lost_since(lowering, call);
  if (!builtin_takes_values(call->slot))
    return by_plain_evaluator(lowering, call);
  Operand a = lower_value(lowering, call->items);
  Operand b =
      call->items->next ? lower_value(lowering, call->items->next) : constant(lowering, ABSENT);
  /* The last two give back one of their arguments, which may know its place in the frame. */
  bool can_fold = !builtin_functions[call->slot].needs_check && call->slot != FUNCTION_RANGE &&
                  call->slot != FUNCTION_MIN && call->slot != FUNCTION_MAX;
  const Value *folded = can_fold ? lower_fold(lowering, call, a, b) : NULL;
  if (folded)
    return constant(lowering, *folded);
  Ref first = load(lowering, a);
  return result_of(lowering, (Op){OP_FUNCTION, call->slot, .a = first, .b = load(lowering, b)});
}

static Operand lower_list(Lowering *lowering, const Expr *list) {
  Operand tuple = {.form = OPERAND_TUPLE};
  for (const Expr *item = list->items; item; item = item->next)
    tuple.count++;
  Operand *next = arena_alloc(lowering->builder.arena, tuple.count * sizeof *next);
  tuple.items = next;
  for (const Expr *item = list->items; item; item = item->next) {
    *next = lower_value(lowering, item);
    /* A list within a list is made at once, so that their nesting is counted. */
    if (next->form == OPERAND_TUPLE)
      *next = operand_at(load(lowering, *next));
    next++;
  }
  return tuple;
}

static Operand lower_text(Lowering *lowering, const Expr *text) {
  Operand parts = lower_list(lowering, text);
  Buf known = {0};
  size_t count = 0;
  for (const Operand *part = parts.items;
       count < parts.count && part->known && part->known->kind == VALUE_STRING; part++, count++)
    buf_add(&known, value_text(*part->known));
  Str whole = arena_str(lowering->builder.arena, buf_str(&known));
  buf_free(&known);
  return count == parts.count ? constant(lowering, value_string(whole))
                              : operand_at(builder_join(&lowering->builder, parts, OP_TEXT));
}

/* Gives `first` or `second`, whichever a test that goes on at `targets` chooses. A NULL expression
 * stands for the operand beside it. */
typedef struct {
  const Expr *expr;
  Operand operand;
} Choice;

static Operand lower_choice(Lowering *lowering, Targets targets, Choice first, Choice second) {
  Builder *builder = &lowering->builder;
  bool is_open = label_is_used(builder, targets.yes) && label_is_used(builder, targets.no);
  Operand result = operand_at(builder_register(builder));
  Label end = label_new(builder);
  for (int i = 0; i < 2; i++) {
    Choice choice = i == 0 ? first : second;
    label_place(builder, i == 0 ? targets.yes : targets.no);
    if (builder->here == NOWHERE)
      continue;
    Operand value = choice.expr ? lower_value(lowering, choice.expr) : choice.operand;
    result.needs_lending |= value.needs_lending;
    if (is_open)
      move(lowering, result.ref, value);
    else
      result = value;
    builder_jump(builder, end);
  }
  label_place(builder, end);
  return result;
}

static Targets two_ways(Lowering *lowering) {
  Label yes = label_new(&lowering->builder);
  return (Targets){yes, label_new(&lowering->builder)};
}

static Operand lower_default(Lowering *lowering, const Expr *expr) {
  Operand left = lower_value(lowering, expr->left);
  Targets targets = two_ways(lowering);
  lower_require_value(lowering, left, targets.no);
  builder_jump(&lowering->builder, targets.yes);
  return lower_choice(lowering, targets, (Choice){.operand = left}, (Choice){.expr = expr->right});
}

static Operand lower_conditional(Lowering *lowering, const Expr *expr) {
  Targets targets = two_ways(lowering);
  lower_test(lowering, expr->left, targets);
  return lower_choice(lowering, targets, (Choice){.expr = expr->right},
                      (Choice){.expr = expr->third});
}

static Operand lower_boolean(Lowering *lowering, const Expr *condition) {
  Targets targets = two_ways(lowering);
  lower_test(lowering, condition, targets);
  return lower_choice(lowering, targets,
                      (Choice){.operand = constant(lowering, value_boolean(true))},
                      (Choice){.operand = constant(lowering, value_boolean(false))});
}

void lower_loop(Lowering *lowering, const Loop *loop, bool is_statement, Targets targets) {
  const Expr *source = loop->source;
  bool is_range = source->kind == EXPR_FUNCTION && source->slot == FUNCTION_RANGE;
  Op op = {is_range ? OP_RANGE : OP_LOOP, is_statement, .loop = loop};
  Operand items = lower_value(lowering, is_range ? source->items : source);
  if (operand_is_absent(items)) {
    builder_jump(&lowering->builder, targets.yes);
    return;
  }
  op.a = load(lowering, items);
  if (is_range)
    op.b = load(lowering, lower_value(lowering, source->items->next));
  targets.unknown = label_new(&lowering->builder);
  builder_branch(&lowering->builder, op, targets);
  label_place(&lowering->builder, targets.unknown);
}

void lower_loop_end(Lowering *lowering, Label goes_on, Label stops) {
  label_place(&lowering->builder, goes_on);
  builder_branch(&lowering->builder, (Op){OP_END, true}, (Targets){0});
  label_place(&lowering->builder, stops);
  builder_branch(&lowering->builder, (Op){OP_END, false}, (Targets){0});
}

static Operand lower_first(Lowering *lowering, const Expr *expr) {
  Targets outcome = two_ways(lowering);
  Targets turn = two_ways(lowering);
  lower_loop(lowering, expr->loop, false, (Targets){outcome.no, outcome.yes});
  lower_test(lowering, expr->left, turn);
  lower_loop_end(lowering, turn.no, turn.yes);
  return lower_choice(lowering, outcome,
                      (Choice){.operand = operand_at(local_ref(expr->loop->value))},
                      (Choice){.operand = constant(lowering, ABSENT)});
}

static Operand lower_arithmetic(Lowering *lowering, const Expr *expr) {
  Operand a = lower_value(lowering, expr->left);
  Operand b = lower_value(lowering, expr->right);
  const Value *folded = lower_fold(lowering, expr, a, b);
  if (folded)
    return constant(lowering, *folded);
  Ref first = load(lowering, a);
  return result_of(lowering, (Op){OP_ARITHMETIC, expr->kind, .a = first, .b = load(lowering, b)});
}

Operand lower_value(Lowering *lowering, const Expr *expr) {
  if (!lower_has_room(lowering) && expr->kind > EXPR_PATH)
    return by_plain_evaluator(lowering, expr);
  switch (expr->kind) {
  case EXPR_CONSTANT:
    return constant(lowering, expr->constant);
  case EXPR_LOCAL:
    return lower_local(lowering, expr->local);
  case EXPR_GLOBAL:
    return (Operand){OPERAND_REF,
                     {BANK_GLOBAL + expr->storage, expr->slot * lowering->host->global_size},
                     .may_change = true,
                     .needs_lending = expr->decl->is_spliced};
  case EXPR_FACT:
    return lower_fact(lowering, expr->slot);
  case EXPR_PATH:
    return expr->left ? lower_member(lowering, expr)
                      : (Operand){OPERAND_PATH, .path = lowering->builder.root};
  case EXPR_MEMBER:
    return lower_member(lowering, expr);
  case EXPR_INDEX:
    return lower_index(lowering, expr);
  case EXPR_METHOD:
    return lower_method(lowering, expr);
  case EXPR_CALL:
    return lower_func_call(lowering, expr);
  case EXPR_FUNCTION:
    return lower_function(lowering, expr);
  case EXPR_LIST:
    return lower_list(lowering, expr);
  case EXPR_TEXT:
    return lower_text(lowering, expr);
  case EXPR_IF:
    return lower_conditional(lowering, expr);
  case EXPR_FIRST:
    return lower_first(lowering, expr);
  case EXPR_ANY ... EXPR_ALL:
  case EXPR_OR ... EXPR_MATCH:
    return lower_boolean(lowering, expr);
  case EXPR_DEFAULT:
    return lower_default(lowering, expr);
  case EXPR_ADD ... EXPR_REMAINDER:
    return lower_arithmetic(lowering, expr);
  default:
    return by_plain_evaluator(lowering, expr);
  }
}
