/* Resolves statements. */
#include "lang/resolver.h"

static bool resolve_cited(Resolver *resolver, Expr *expr) {
  if (!resolve_expr(resolver, expr))
    return false;
  flows_cite(expr);
  return true;
}

/* A constant `blame` or `as` can be checked now. */
static bool check_word(Resolver *resolver, const Expr *expr, const char *const *allowed,
                       const char *advice) {
  if (!expr || expr->kind != EXPR_CONSTANT || expr->constant.kind <= VALUE_NULL)
    return true;
  for (; *allowed && expr->constant.kind == VALUE_STRING; allowed++)
    if (str_is(value_text(expr->constant), *allowed))
      return true;
  return fail_at(resolver->failure, expr->span, "%s", advice);
}

static bool resolve_finding_spec(Resolver *resolver, FindingSpec *spec) {
  static const char *const sides[] = {"client", "backend", NULL};
  static const char *const severities[] = {"error", "warning", "note", NULL};
  if (!(spec->rule = resolver_find(resolver, SPACE_RULE, spec->rule_name, "rule")))
    return false;
  spec->rule->is_used = true;
  resolver_needs_check(resolver, spec->rule_name);
  for (Evidence *evidence = spec->evidence; evidence; evidence = evidence->next)
    if (!resolve_cited(resolver, evidence->target) || !resolve_expr(resolver, evidence->label))
      return false;
  return resolve_expr(resolver, spec->message) && resolve_cited(resolver, spec->at) &&
         resolve_expr(resolver, spec->blame) && resolve_expr(resolver, spec->severity) &&
         check_word(resolver, spec->blame, sides, "blame client, backend, peer or null") &&
         check_word(resolver, spec->severity, severities, "a severity is error, warning or note");
}

/* Checks that `place` is state, and notes that each step of it gets written. */
static bool resolve_place(Resolver *resolver, Expr *location, bool creates) {
  if (!resolve_expr(resolver, location))
    return false;
  const Expr *root = location;
  for (; root->kind == EXPR_MEMBER || root->kind == EXPR_INDEX; root = root->left)
    if (root->kind == EXPR_MEMBER)
      root->field->is_written |= creates;
  resolver_needs_check(resolver, location->span);
  if (root->kind == EXPR_GLOBAL) {
    root->decl->is_used |= creates;
    return true;
  }
  if (root != location && (root->kind == EXPR_LOCAL || root->kind == EXPR_CALL))
    return true;
  return fail_at(resolver->failure, location->span,
                 "only a var, a table, or an entry or a field of one, can be changed like this");
}

static const Local *assigned_local(const Resolver *resolver, const Stmt *stmt) {
  if (stmt->target->kind != EXPR_NAME || (stmt->kind != STMT_ASSIGN && stmt->kind != STMT_ADD))
    return NULL;
  const Local *local = resolver->scope;
  while (local && !str_equal(local->name.text, stmt->target->name))
    local = local->outer;
  return local;
}

/* Assigning to a local is binding it again, and `x += y` binds it to `(x ?? 0) + y`. */
static bool resolve_rebinding(Resolver *resolver, Stmt *stmt) {
  if (stmt->kind == STMT_ADD) {
    Expr *parts = arena_zeroed(&resolver->program->arena, 3 * sizeof(Expr));
    parts[0] = (Expr){EXPR_CONSTANT, .constant = value_integer(0), .span = stmt->span};
    parts[1] = (Expr){EXPR_DEFAULT, .left = stmt->target, .right = &parts[0], .span = stmt->span};
    parts[2] = (Expr){EXPR_ADD, .left = &parts[1], .right = stmt->value, .span = stmt->span};
    stmt->value = &parts[2];
  }
  if (!resolve_expr(resolver, stmt->value) || !resolve_expr(resolver, stmt->target))
    return false;
  stmt->kind = STMT_LET;
  stmt->local = stmt->target->local;
  if (!stmt->local->is_assignable)
    return fail_at(resolver->failure, stmt->span,
                   "a parameter or loop variable cannot be assigned");
  if (stmt->value->kind == EXPR_ROW)
    return fail_at(resolver->failure, stmt->value->span, "a row needs a place in state to own it");
  flows_bind(&resolver->flows, stmt->local, stmt->value);
  return true;
}

static bool resolve_change(Resolver *resolver, Stmt *stmt) {
  if (assigned_local(resolver, stmt))
    return resolve_rebinding(resolver, stmt);
  if (!resolve_place(resolver, stmt->target, stmt->kind != STMT_DELETE))
    return false;
  for (Expr *value = stmt->value; value; value = value->next) {
    if (!resolve_expr(resolver, value))
      return false;
    if (stmt->kind != STMT_ADD)
      flows_store(&resolver->flows, stmt->target, value);
  }
  return true;
}

static Span name_of(const Expr *call) {
  return (Span){call->span.file, call->name};
}

static bool resolve_proc_call(Resolver *resolver, Expr *call) {
  if (!(call->decl = resolver_find(resolver, SPACE_CALLABLE, name_of(call), "proc")))
    return false;
  if (call->decl->kind != DECL_PROC)
    return fail_at(resolver->failure, name_of(call), "'%.*s' is a func, so this does nothing",
                   STR_ARG(call->name));
  return resolve_call(resolver, call);
}

static bool resolve_emit(Resolver *resolver, Stmt *stmt) {
  Expr *call = stmt->target;
  if (!(call->decl = resolver_find(resolver, SPACE_EVENT, name_of(call), "event")))
    return false;
  if (call->decl->name.file == &builtin_prelude)
    return fail_at(resolver->failure, name_of(call), "a built-in event cannot be emitted");
  call->decl->is_used = true;
  return resolve_cited(resolver, stmt->value) && resolve_call(resolver, call);
}

static bool resolve_mark(Resolver *resolver, Expr *call) {
  int kind = builtin_find(builtin_marks, call->name);
  if (kind < 0) {
    Nearest nearest = {.wanted = call->name};
    names_offer_builtins(builtin_marks, &nearest);
    return names_fail_unknown(resolver->failure, name_of(call), "mark", &nearest);
  }
  call->slot = (uint32_t)kind;
  if (kind != MARK_GAUGE && !resolver->effects->describes.file)
    resolver->effects->describes = call->span;
  return resolve_builtin_call(resolver, call, builtin_marks);
}

static bool resolve_for(Resolver *resolver, Stmt *stmt) {
  Local *scope = resolver->scope;
  bool is_sound = resolve_loop(resolver, stmt->loop) && resolve_block(resolver, stmt->body);
  resolver->scope = scope;
  return is_sound;
}

static void mark_duties(Expr *condition) {
  if (!condition)
    return;
  condition->in_expect = expr_is_comparison(condition);
  if (condition->kind == EXPR_AND || condition->kind == EXPR_OR || condition->kind == EXPR_NOT) {
    mark_duties(condition->left);
    mark_duties(condition->right);
  }
}

static bool resolve_expectation(Resolver *resolver, Stmt *stmt) {
  if (!resolve_expr(resolver, stmt->value))
    return false;
  mark_duties(stmt->value);
  return resolve_finding_spec(resolver, stmt->spec) && resolve_block(resolver, stmt->body);
}

static bool resolve_stmt(Resolver *resolver, Stmt *stmt) {
  switch (stmt->kind) {
  case STMT_EXPECT:
  case STMT_REQUIRE:
  case STMT_REPORT:
    return resolve_expectation(resolver, stmt);
  case STMT_LET:
    if (!resolve_expr(resolver, stmt->value))
      return false;
    resolver_declare(resolver, stmt->local);
    flows_bind(&resolver->flows, stmt->local, stmt->value);
    return true;
  case STMT_IF:
    return resolve_expr(resolver, stmt->value) && resolve_block(resolver, stmt->body) &&
           resolve_block(resolver, stmt->otherwise);
  case STMT_FOR:
    return resolve_for(resolver, stmt);
  case STMT_CALL:
    return resolve_proc_call(resolver, stmt->target);
  case STMT_EMIT:
    return resolve_emit(resolver, stmt);
  case STMT_MARK:
    return resolve_mark(resolver, stmt->target);
  case STMT_RETURN:
    return !stmt->next ||
           fail_at(resolver->failure, stmt->next->span, "this follows a return, so it never runs");
  default:
    return resolve_change(resolver, stmt);
  }
}

bool resolve_block(Resolver *resolver, Stmt *block) {
  if (!block)
    return true;
  Local *scope = resolver->scope;
  bool is_sound = resolver_descend(resolver, block->span);
  for (Stmt *stmt = block; stmt && is_sound; stmt = stmt->next)
    is_sound = resolve_stmt(resolver, stmt);
  resolver->scope = scope;
  resolver->depth--;
  return is_sound;
}
