/* Statements, handlers and events. */
#include "compile/lower.h"

/* An event is inlined unless that would leave at least this many of its tests to be made anew. */
enum { WEIGHT_WORTH_A_CALL = 6 };

static void lower_block(Lowering *lowering, const Stmt *block);

static void by_plain_evaluator(Lowering *lowering, const Stmt *stmt) {
  builder_require(&lowering->builder,
                  (Op){OP_EXECUTE, .stmt = stmt, .bindings = lowering->bindings}, lowering->exit);
}

/* Ends the usual case of a statement, and leaves every other, from `rare`, to the evaluator. */
static void else_by_plain_evaluator(Lowering *lowering, const Stmt *stmt, Label rare) {
  Label end = label_new(&lowering->builder);
  builder_jump(&lowering->builder, end);
  label_place(&lowering->builder, rare);
  by_plain_evaluator(lowering, stmt);
  label_place(&lowering->builder, end);
}

/* A block that `return` leaves, with these bindings. `guard` may be NULL. */
static void lower_body(Lowering *lowering, const Binding *bindings, const Expr *guard,
                       const Stmt *body) {
  const Binding *outer_bindings = lowering->bindings;
  Label outer_exit = lowering->exit;
  lowering->bindings = bindings;
  lowering->exit = label_new(&lowering->builder);
  if (guard) {
    Label holds = label_new(&lowering->builder);
    lower_test(lowering, guard, (Targets){holds, lowering->exit});
    label_place(&lowering->builder, holds);
  }
  lower_block(lowering, body);
  label_place(&lowering->builder, lowering->exit);
  lowering->exit = outer_exit;
  lowering->bindings = outer_bindings;
}

static void lower_handlers(Lowering *lowering, const Decl *event, const Binding *parameters) {
  uint32_t registers = lowering->builder.registers;
  for (const Decl *handler = event->attached; handler; handler = handler->next_attached) {
    if (handler->from == FROM_ANYONE || handler->from == lowering->side)
      lower_body(lowering, parameters, handler->expr, handler->body);
    lowering->builder.registers = registers;
  }
}

static void lower_expectation(Lowering *lowering, const Stmt *stmt) {
  Builder *builder = &lowering->builder;
  Label end = label_new(builder);
  if (stmt->value) {
    Targets targets = {.yes = label_new(builder), .unknown = end};
    targets.no = label_new(builder);
    lower_test(lowering, stmt->value, targets);
    label_place(builder, targets.yes);
    builder_add(builder, (Op){OP_COUNT, (uint32_t)stmt->spec->rule->rule.index});
    builder_jump(builder, end);
    label_place(builder, targets.no);
  }
  builder_require(builder, (Op){OP_FAIL, .stmt = stmt, .bindings = lowering->bindings},
                  lowering->exit);
  label_place(builder, end);
}

static void lower_if(Lowering *lowering, const Stmt *stmt) {
  Builder *builder = &lowering->builder;
  Label holds = label_new(builder);
  Label fails = label_new(builder);
  Label end = label_new(builder);
  lower_test(lowering, stmt->value, (Targets){holds, fails});
  label_place(builder, holds);
  lower_block(lowering, stmt->body);
  builder_jump(builder, end);
  label_place(builder, fails);
  lower_block(lowering, stmt->otherwise);
  label_place(builder, end);
}

static void lower_for(Lowering *lowering, const Stmt *stmt) {
  Builder *builder = &lowering->builder;
  Label end = label_new(builder);
  Label exit = lowering->exit;
  lower_loop(lowering, stmt->loop, true, (Targets){end, exit});
  lowering->exit = label_new(builder);
  lower_block(lowering, stmt->body);
  lower_loop_end(lowering, label_new(builder), lowering->exit);
  lowering->exit = exit;
  label_place(builder, end);
}

/* Sets what the operation stores: `source`, or absent if that is NULL. */
static void lower_stored(Lowering *lowering, const Expr *source, Op *store) {
  Builder *builder = &lowering->builder;
  if (!source || source->kind != EXPR_ROW) {
    Operand value = source ? lower_value(lowering, source) : builder_constant(builder, ABSENT);
    store->b = builder_load(builder, value);
    store->is_made = store->b.bank == BANK_CONSTANT && value.known->kind == VALUE_STRING;
    return;
  }
  store->is_made = true;
  store->b = builder_register(builder);
  builder_add(builder, (Op){OP_NEW_ROW, .to = store->b});
  for (const Expr *field = source->items; field; field = field->next) {
    Op set = {OP_SET_FIELD, field->slot, .a = store->b};
    lower_stored(lowering, field->left, &set);
    builder_add(builder, set);
  }
}

/* Fills in the operation's place. Where a row on the way is missing, the code goes on at `rare`. */
static void lower_place(Lowering *lowering, const Expr *place, Op *op, Label rare) {
  Builder *builder = &lowering->builder;
  Operand base = lower_value(lowering, place->kind == EXPR_GLOBAL ? place : place->left);
  if (place->kind == EXPR_GLOBAL) {
    op->a = base.ref;
    return;
  }
  op->code += place->kind == EXPR_MEMBER ? 1 : 2;
  op->number = place->slot;
  op->a = builder_load(builder, base);
  builder_require(builder, (Op){OP_IS_ROW, .a = op->a}, rare);
  if (place->kind == EXPR_INDEX)
    op->to = builder_load_key(builder, lower_value(lowering, place->right));
}

/* `=`, `+=` and `delete`. */
static void lower_change(Lowering *lowering, const Stmt *stmt) {
  Builder *builder = &lowering->builder;
  const Expr *place = stmt->target;
  const Expr *source = stmt->value;
  if (stmt->local || (place->kind == EXPR_GLOBAL && place->decl->kind == DECL_TABLE)) {
    by_plain_evaluator(lowering, stmt);
    return;
  }
  Label rare = label_new(builder);
  Label end = label_new(builder);
  bool makes_rows = source && place->kind != EXPR_GLOBAL && place->left->kind != EXPR_LOCAL &&
                    place->left->kind != EXPR_CALL;
  Op op = {stmt->kind == STMT_ADD ? OP_ADD_GLOBAL : OP_SET_GLOBAL};
  lower_place(lowering, place, &op, makes_rows ? rare : end);
  if (stmt->kind == STMT_ASSIGN && source->kind == EXPR_ADD) {
    /* The evaluator adds to a string in place. */
    Label is_other = label_new(builder);
    Ref left = builder_load(builder, lower_value(lowering, source->left));
    builder_branch(builder, (Op){OP_HAS_KIND, VALUE_STRING, .a = left}, (Targets){rare, is_other});
    label_place(builder, is_other);
    Ref right = builder_load(builder, lower_value(lowering, source->right));
    op.b = builder_register(builder);
    builder_add(builder, (Op){OP_ARITHMETIC, EXPR_ADD, op.b, left, right});
  } else {
    lower_stored(lowering, source, &op);
  }
  if (stmt->kind == STMT_ADD &&
      (source->kind != EXPR_CONSTANT || source->constant.kind != VALUE_INTEGER))
    builder_require(builder, (Op){OP_HAS_KIND, VALUE_INTEGER, .a = op.b}, rare);
  builder_add(builder, op);
  else_by_plain_evaluator(lowering, stmt, rare);
  label_place(builder, end);
}

static Operand selector_operand(Lowering *lowering, const Binding *parameters,
                                const Expr *subject) {
  const Binding *outer = lowering->bindings;
  lowering->bindings = parameters;
  Operand operand = lower_value(lowering, subject);
  lowering->bindings = outer;
  return operand;
}

/* Whether the event has variants that know much more than this code does. */
static bool is_worth_a_call(Lowering *lowering, const Decl *event, const Binding *parameters) {
  const Selectors *selectors = selectors_of(event, lowering->builder.arena);
  uint32_t weight = 0;
  for (size_t i = 0; i < selectors->chosen; i++) {
    Operand operand = selector_operand(lowering, parameters, selectors->items[i].subject);
    weight += operand.known || operand.is_selector ? 0 : selectors->items[i].weight;
  }
  return weight >= WEIGHT_WORTH_A_CALL;
}

static void lower_emit(Lowering *lowering, const Stmt *stmt) {
  Builder *builder = &lowering->builder;
  const Decl *event = stmt->target->decl;
  if (!event->attached)
    return;
  const Binding *parameters = lower_arguments(lowering, stmt->target);
  if (!stmt->value && !is_worth_a_call(lowering, event, parameters)) {
    lower_handlers(lowering, event, parameters);
    return;
  }
  for (const Binding *each = parameters; each; each = each->outer)
    lower_store_binding(lowering, each);
  if (stmt->value)
    builder_add(builder,
                (Op){OP_EMIT_WITH, .a = builder_load(builder, lower_value(lowering, stmt->value)),
                     .stmt = stmt, .bindings = lowering->bindings});
  else
    builder_add(builder, (Op){OP_EMIT, .decl = event});
}

static void lower_mark(Lowering *lowering, const Stmt *stmt) {
  Builder *builder = &lowering->builder;
  const Expr *call = stmt->target;
  if (call->slot == MARK_GAUGE) {
    Label end = label_new(builder);
    builder_require(builder, (Op){OP_GAUGED}, end);
    by_plain_evaluator(lowering, stmt);
    label_place(builder, end);
  } else if (!call->items || (call->items->next && call->items->next->next)) {
    by_plain_evaluator(lowering, stmt);
  } else {
    Op op = {OP_MARK, .a = builder_load(builder, lower_value(lowering, call->items)), .expr = call};
    op.b = builder_load(builder, call->items->next ? lower_value(lowering, call->items->next)
                                                   : builder_constant(builder, ABSENT));
    builder_add(builder, op);
  }
}

/* One of the exchange's two clauses. It goes on at `yes` when it has run, at `no` for a frame
 * that it is not for, and at `unknown` when the evaluator must take over. */
static void lower_clause(Lowering *lowering, const Stmt *stmt, bool is_reply, Targets targets) {
  Builder *builder = &lowering->builder;
  const ExchangeSpec *exchange = stmt->exchange;
  const ExchangeClause *clause = is_reply ? &exchange->reply : &exchange->request;
  if (!exchange_takes(exchange, lowering->side, is_reply)) {
    builder_jump(builder, targets.no);
    return;
  }
  Operand id = lower_value(lowering, clause->key->expr);
  lower_require_value(lowering, id, targets.no);
  Op op = {is_reply ? OP_ANSWER : OP_OPEN, .to = local_ref(exchange->local),
           .a = builder_load(builder, id), .stmt = stmt};
  builder_require(builder, op, targets.unknown);
  lower_body(lowering, lowering->bindings, NULL, clause->body);
  if (is_reply)
    builder_add(builder, (Op){OP_CLOSE, .a = op.a, .b = op.to, .stmt = stmt});
  builder_jump(builder, targets.yes);
}

/* A reply that comes early, or that finds no request under its own id, is left to the evaluator. */
static void lower_pair(Lowering *lowering, const Stmt *stmt) {
  Builder *builder = &lowering->builder;
  Label rare = label_new(builder);
  Label is_no_request = label_new(builder);
  Label end = label_new(builder);
  Ref causal = builder_register(builder);
  builder_add(builder, (Op){OP_FACT, FACT_CAUSAL, causal});
  builder_require(builder, (Op){OP_TRUE, .a = causal}, rare);
  lower_clause(lowering, stmt, false, (Targets){end, is_no_request, rare});
  label_place(builder, is_no_request);
  lower_clause(lowering, stmt, true, (Targets){end, end, rare});
  else_by_plain_evaluator(lowering, stmt, rare);
  label_place(builder, end);
}

static void lower_stmt(Lowering *lowering, const Stmt *stmt) {
  switch (stmt->kind) {
  case STMT_EXPECT:
  case STMT_REQUIRE:
  case STMT_REPORT:
    lower_expectation(lowering, stmt);
    break;
  case STMT_ASSIGN:
  case STMT_ADD:
  case STMT_DELETE:
    lower_change(lowering, stmt);
    break;
  case STMT_IF:
    lower_if(lowering, stmt);
    break;
  case STMT_FOR:
    lower_for(lowering, stmt);
    break;
  case STMT_CALL:
    lower_body(lowering, lower_arguments(lowering, stmt->target), NULL, stmt->target->decl->body);
    break;
  case STMT_EMIT:
    lower_emit(lowering, stmt);
    break;
  case STMT_MARK:
    lower_mark(lowering, stmt);
    break;
  case STMT_PAIR:
    lower_pair(lowering, stmt);
    break;
  case STMT_RETURN:
    builder_jump(&lowering->builder, lowering->exit);
    break;
  default:
    by_plain_evaluator(lowering, stmt);
  }
}

static void lower_block(Lowering *lowering, const Stmt *block) {
  Builder *builder = &lowering->builder;
  const Binding *outer = lowering->bindings;
  uint32_t outer_registers = builder->registers;
  for (const Stmt *stmt = block; stmt && builder->here != NOWHERE; stmt = stmt->next) {
    uint32_t registers = builder->registers;
    if (stmt->kind == STMT_LET) {
      lowering->bindings = lower_bind(lowering, stmt->local, stmt->value,
                                      lower_value(lowering, stmt->value), lowering->bindings);
      continue;
    }
    if (lower_has_room(lowering))
      lower_stmt(lowering, stmt);
    else
      by_plain_evaluator(lowering, stmt);
    builder->registers = registers;
  }
  builder->registers = outer_registers;
  lowering->bindings = outer;
}

static Path *path_of(Builder *builder, const Expr *expr) {
  return expr->left ? builder_path(builder, path_of(builder, expr->left), expr->field->key)
                    : builder->root;
}

Code lower_event(const Program *program, const Decl *event, From side, const Value *const *known,
                 const CompileHost *host, Arena *arena) {
  Lowering lowering = {.program = program, .host = host, .side = side};
  builder_init(&lowering.builder, arena);
  const Selectors *selectors = selectors_of(event, arena);
  const Binding *parameters = NULL;
  for (size_t i = 0; i < selectors->chosen; i++) {
    const Expr *subject = selectors->items[i].subject;
    if (subject->kind == EXPR_PATH) {
      Path *path = path_of(&lowering.builder, subject);
      path->known = known[i];
      path->is_selector = true;
    } else {
      Operand value = {OPERAND_REF, local_ref(subject->local), .known = known[i],
                       .is_selector = true};
      parameters = arena_copy(arena, &(Binding){subject->local, value, parameters, subject->local},
                              sizeof(Binding));
    }
  }
  lower_handlers(&lowering, event, parameters);
  return builder_finish(&lowering.builder);
}
