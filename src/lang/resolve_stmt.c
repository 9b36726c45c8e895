/* Resolves statements. */
#include "lang/resolver.h"

static void resolve_cited(Resolver *resolver, Expr *expr) {
  resolve_expr(resolver, expr);
  infer_cite(expr);
}

void check_word(Resolver *resolver, const Expr *expr, const char *const *allowed,
                const char *advice) {
  if (!expr || expr->kind != EXPR_CONSTANT || expr->constant.kind <= VALUE_NULL)
    return;
  for (; *allowed && expr->constant.kind == VALUE_STRING; allowed++)
    if (str_is(value_text(expr->constant), *allowed))
      return;
  diagnose_error(resolver->diagnostics, expr->span, "%s", advice);
}

static const char *const sides[] = {"client", "backend", NULL};
static const char *const severities[] = {"error", "warning", "note", NULL};

static void resolve_finding_spec(Resolver *resolver, FindingSpec *spec) {
  spec->rule = resolver_find(resolver, SPACE_RULE, spec->rule_name.text, spec->rule_name, "rule");
  if (spec->rule)
    spec->rule->is_used = true;
  resolver_needs_check(resolver, spec->rule_name);
  for (Evidence *evidence = spec->evidence; evidence; evidence = evidence->next) {
    resolve_cited(resolver, evidence->target);
    resolve_expr(resolver, evidence->label);
  }
  resolve_expr(resolver, spec->message);
  resolve_cited(resolver, spec->at);
  resolve_expr(resolver, spec->blame);
  resolve_expr(resolver, spec->severity);
  check_word(resolver, spec->blame, sides, "blame client, backend, peer or null");
  check_word(resolver, spec->severity, severities, "a severity is error, warning or note");
}

/* Checks that `place` is state, and notes that each step of it gets written. */
static void resolve_place(Resolver *resolver, Expr *place, bool creates) {
  resolve_expr(resolver, place);
  Expr *root = place;
  for (; root->kind == EXPR_MEMBER || root->kind == EXPR_INDEX; root = root->left)
    if (root->kind == EXPR_MEMBER && creates)
      VEC_PUSH(&resolver->field_uses, (FieldUse){root, resolver->pack, .is_write = true});
  resolver_needs_check(resolver, place->span);
  if (root->kind == EXPR_GLOBAL)
    root->decl->is_used |= creates;
  else if (root->is_broken)
    resolver->has_gaps |= root->left != NULL; /* the fields on the way were not noted */
  else if (root == place || (root->kind != EXPR_LOCAL && root->kind != EXPR_CALL))
    diagnose_error(resolver->diagnostics, place->span,
                   "only a var, a table, or an entry or a field of one, can be changed like this");
}

/* Assigning to a local is binding it again. */
static void resolve_rebinding(Resolver *resolver, Stmt *stmt, Local *local) {
  resolve_expr(resolver, stmt->target);
  resolve_expr(resolver, stmt->value);
  stmt->local = local;
  if (stmt->kind == STMT_ASSIGN)
    stmt->kind = STMT_LET;
  local->is_reassigned = true;
  if (!local->source)
    diagnose_error(resolver->diagnostics, stmt->span,
                   "a parameter or loop variable cannot be assigned");
  if (stmt->value->kind == EXPR_ROW) {
    diagnose_error(resolver->diagnostics, stmt->value->span,
                   "a row needs a place in state to own it");
    infer_store(&resolver->inference, resolver->pack, stmt->target, stmt->value, 0);
  }
  infer_binding(&resolver->inference, local, stmt->value);
}

static void resolve_change(Resolver *resolver, Stmt *stmt) {
  bool may_rebind =
      stmt->target->kind == EXPR_NAME && (stmt->kind == STMT_ASSIGN || stmt->kind == STMT_ADD);
  Local *local = may_rebind ? resolver_local(resolver, stmt->target->name) : NULL;
  if (local) {
    resolve_rebinding(resolver, stmt, local);
    return;
  }
  resolve_place(resolver, stmt->target, stmt->kind != STMT_DELETE);
  unsigned kinds = stmt->kind == STMT_PUSH || stmt->kind == STMT_SPLICE ? KIND_LIST
                   : stmt->kind == STMT_EDIT                            ? KIND_OBJECT
                                                                        : 0;
  for (Expr *value = stmt->value; value; value = value->next) {
    resolve_expr(resolver, value);
    infer_store(&resolver->inference, resolver->pack, stmt->target, value, kinds);
  }
}

static void resolve_proc_call(Resolver *resolver, Expr *call) {
  Span name = call_name_span(call);
  call->decl = resolver_find(resolver, SPACE_CALLABLE, call->name, name, "proc");
  resolver->has_gaps |= !call->decl;
  if (call->decl && call->decl->kind != DECL_PROC)
    diagnose_error(resolver->diagnostics, name, "'%.*s' is a func, so this does nothing",
                   STR_ARG(call->name));
  resolve_call(resolver, call);
}

static void resolve_emit(Resolver *resolver, Stmt *stmt) {
  Expr *call = stmt->target;
  Span name = call_name_span(call);
  call->decl = resolver_find(resolver, SPACE_EVENT, call->name, name, "event");
  resolver->has_gaps |= !call->decl;
  if (call->decl && call->decl->name.file == &builtin_prelude) {
    diagnose_error(resolver->diagnostics, name, "a built-in event cannot be emitted");
    call->decl = NULL;
  }
  if (call->decl)
    call->decl->is_used = true;
  resolve_cited(resolver, stmt->value);
  resolve_call(resolver, call);
}

/* Which argument of a mark must be a value of the frame, or NULL. */
static const Expr *marked_path(const Expr *call) {
  if (mark_starts_with_path(call->slot))
    return call->items;
  bool is_second = call->slot == MARK_ID || call->slot == MARK_COUNTER || call->slot == MARK_CITES;
  return is_second && call->items ? call->items->next : NULL;
}

static void resolve_mark(Resolver *resolver, Expr *call) {
  int kind = builtin_find(builtin_marks, call->name);
  if (kind < 0) {
    Nearest nearest = {.wanted = call->name};
    names_offer_builtins(builtin_marks, &nearest);
    diagnose_unknown(resolver->diagnostics, call_name_span(call), "mark", &nearest);
    return;
  }
  call->slot = (uint32_t)kind;
  if (kind != MARK_GAUGE)
    resolver_describes(resolver, call->span);
  resolve_builtin_call(resolver, call, builtin_marks);
  const Expr *path = marked_path(call);
  if (path && (path->kind == EXPR_CONSTANT || path->kind == EXPR_TEXT || path->kind >= EXPR_ADD))
    diagnose_warning(resolver->diagnostics, path->span,
                     "this marks nothing; it must be a path into the frame, such as .id");
}

static void resolve_for(Resolver *resolver, Stmt *stmt) {
  Scope scope = resolver->scope;
  resolve_loop(resolver, stmt->loop);
  resolve_block(resolver, stmt->body);
  resolver->scope = scope;
}

static void resolve_if(Resolver *resolver, Stmt *stmt) {
  Scope scope = resolver->scope;
  resolve_expr(resolver, stmt->value);
  assume_shapes(resolver, stmt->value);
  resolve_block(resolver, stmt->body);
  resolver->scope = scope;
  resolve_block(resolver, stmt->otherwise);
}

/* Marks the comparisons that are not exercised when a side is absent. */
static void mark_in_expect(Expr *condition) {
  if (!condition)
    return;
  condition->in_expect = expr_is_comparison(condition) || expr_is_schema_test(condition);
  if (condition->kind == EXPR_AND || condition->kind == EXPR_OR || condition->kind == EXPR_NOT) {
    mark_in_expect(condition->left);
    mark_in_expect(condition->right);
  }
}

static void resolve_expectation(Resolver *resolver, Stmt *stmt) {
  resolve_expr(resolver, stmt->value);
  mark_in_expect(stmt->value);
  resolve_finding_spec(resolver, stmt->spec);
  resolve_block(resolver, stmt->body);
  assume_shapes(resolver, stmt->value);
}

static void resolve_lose(Resolver *resolver, Stmt *stmt) {
  resolve_expr(resolver, stmt->value);
  check_word(resolver, stmt->value, sides, "a frame is lost by client, backend, side or peer");
  if (stmt->target)
    resolve_constant(resolver, stmt->target);
  resolver_needs_check(resolver, stmt->span);
}

/* The finding is raised on a later frame, when no local name but the row is left. */
static void resolve_deadline(Resolver *resolver, Stmt *stmt) {
  resolve_expr(resolver, stmt->target);
  resolve_expr(resolver, stmt->value);
  VEC_PUSH(&resolver->inference.timed, stmt->target);
  Scope scope = resolver->scope;
  resolver->scope = (Scope){0};
  resolver_declare(resolver, stmt->local);
  infer_binding(&resolver->inference, stmt->local, stmt->target);
  resolve_finding_spec(resolver, stmt->spec);
  resolver->scope = scope;
  if (stmt->spec->rule && stmt->spec->rule->slot == FIELD_NONE)
    stmt->spec->rule->slot = resolver->program->field_count++;
}

static void resolve_key(Resolver *resolver, Decl *key) {
  if (!key)
    return;
  key->pack = resolver->pack;
  resolve_decl(resolver, key, key->name);
}

static void resolve_exchange_step(Resolver *resolver, Stmt *stmt) {
  Decl *table = names_find(resolver->pack, SPACE_VALUE, stmt->target->name);
  ExchangeSpec *exchange = stmt->exchange = table->exchange;
  if (!exchange) /* its name is declared twice, which has been reported */
    return;
  /* The keys are part of `describe`, which sees to it that they look at the frame alone. */
  resolve_key(resolver, exchange->request.key);
  resolve_key(resolver, exchange->reply.key);
  resolve_key(resolver, exchange->reply.other_key);
  if (stmt->kind == STMT_PAIR_MARKS)
    return;
  Scope scope = resolver->scope;
  resolver->scope.locals = NULL;
  resolve_expr(resolver, stmt->target);
  resolver->scope = scope;
  resolver_declare(resolver, exchange->local);
  infer_element(&resolver->inference, exchange->local, stmt->target);
  if (stmt->kind == STMT_PAIR) {
    exchange->event = resolver->decl;
    resolve_block(resolver, exchange->request.body);
    resolve_block(resolver, exchange->reply.body);
    resolve_block(resolver, exchange->unmatched);
  } else {
    resolve_block(resolver, exchange->unanswered);
  }
}

static void resolve_stmt(Resolver *resolver, Stmt *stmt) {
  switch (stmt->kind) {
  case STMT_EXPECT:
  case STMT_REQUIRE:
  case STMT_REPORT:
    resolve_expectation(resolver, stmt);
    break;
  case STMT_LET:
    resolve_expr(resolver, stmt->value);
    resolver_declare(resolver, stmt->local);
    infer_binding(&resolver->inference, stmt->local, stmt->value);
    break;
  case STMT_IF:
    resolve_if(resolver, stmt);
    break;
  case STMT_FOR:
    resolve_for(resolver, stmt);
    break;
  case STMT_CALL:
    resolve_proc_call(resolver, stmt->target);
    break;
  case STMT_EMIT:
    resolve_emit(resolver, stmt);
    break;
  case STMT_MARK:
    resolve_mark(resolver, stmt->target);
    break;
  case STMT_LOSE:
    resolve_lose(resolver, stmt);
    break;
  case STMT_DEADLINE:
    resolve_deadline(resolver, stmt);
    break;
  case STMT_PAIR ... STMT_PAIR_MARKS:
    resolve_exchange_step(resolver, stmt);
    break;
  case STMT_RETURN:
    if (stmt->next)
      diagnose_error(resolver->diagnostics, stmt->next->span,
                     "this follows a return, so it never runs");
    break;
  default:
    resolve_change(resolver, stmt);
  }
}

void resolve_block(Resolver *resolver, Stmt *block) {
  if (!block)
    return;
  Scope scope = resolver->scope;
  if (resolver_descend(resolver, block->span))
    for (Stmt *stmt = block; stmt; stmt = stmt->next)
      resolve_stmt(resolver, stmt);
  resolver->scope = scope;
  resolver->depth--;
}
