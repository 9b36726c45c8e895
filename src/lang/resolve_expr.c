/* Resolves expressions. */
#include "lang/resolver.h"

static void become_constant(Expr *expr, Value value) {
  *expr = (Expr){.kind = EXPR_CONSTANT, .constant = value, .next = expr->next, .span = expr->span};
}

static bool is_constant(const Expr *expr, ValueKind kind) {
  return expr->kind == EXPR_CONSTANT && expr->constant.kind == kind;
}

static bool resolve_global(Resolver *resolver, Expr *expr, Decl *decl) {
  if (decl->kind == DECL_CONST || decl->kind == DECL_METHODS) {
    resolve_decl(resolver, decl, expr->span);
    if (!decl->expr || decl->expr->kind != EXPR_CONSTANT)
      return false;
    become_constant(expr, decl->expr->constant);
    return true;
  }
  expr->kind = EXPR_GLOBAL;
  expr->decl = decl;
  expr->slot = decl->slot;
  bool is_scoped = decl->pack->is_scoped && decl->storage == STORAGE_CONNECTION;
  expr->storage = is_scoped ? STORAGE_SCOPED : decl->storage;
  resolver_needs_check(resolver, expr->span);
  return true;
}

static bool resolve_name(Resolver *resolver, Expr *expr) {
  if ((expr->local = resolver_local(resolver, expr->name))) {
    expr->kind = EXPR_LOCAL;
    expr->slot = expr->local->slot;
    return true;
  }
  Decl *decl = resolver_look_up(resolver, SPACE_VALUE, expr->name, expr->span);
  if (decl)
    return resolve_global(resolver, expr, decl);
  int fact = builtin_find(builtin_facts, expr->name);
  if (fact < 0) {
    Nearest nearest = {.wanted = expr->name};
    for (const Local *local = resolver->scope.locals; local; local = local->outer)
      nearest_offer(&nearest, local->name);
    names_offer_builtins(builtin_facts, &nearest);
    resolver_unknown(resolver, SPACE_VALUE, expr->span, "name", &nearest);
    return false;
  }
  expr->kind = EXPR_FACT;
  expr->slot = (uint32_t)fact;
  if (builtin_facts[fact].needs_check)
    resolver_needs_check(resolver, expr->span);
  return true;
}

/* Equal paths share a slot, by which they are told apart. */
static uint32_t path_slot(Resolver *resolver, const Expr *parent, const FieldName *field) {
  uint32_t step[2] = {parent->slot, field->id};
  uint32_t *slot = MAP_PUT(&resolver->paths, ((Str){(const char *)step, sizeof step}), uint32_t);
  if (*slot == 0)
    *slot = resolver->program->path_count++;
  return *slot;
}

static void extend_path(Resolver *resolver, Expr *expr, Str name) {
  expr->kind = EXPR_PATH;
  expr->right = NULL;
  expr->is_broken = expr->left->is_broken;
  expr->field = resolver_field_name(resolver, name);
  expr->slot = path_slot(resolver, expr->left, expr->field);
}

static void compile_pattern(Resolver *resolver, Expr *match) {
  Span span = match->right->span;
  if (!is_constant(match->right, VALUE_STRING)) {
    diagnose_error(resolver->diagnostics, span, "a pattern must be a constant string");
    return;
  }
  Failure mistake = {0};
  size_t offset;
  match->pattern = pattern_compile(value_text(match->right->constant), &mistake, &offset);
  if (match->pattern) {
    VEC_PUSH(&resolver->program->patterns, match->pattern);
    return;
  }
  if (span.text.data[0] == '\'' && offset + 1 < span.text.size)
    span.text = (Str){span.text.data + 1 + offset, 1};
  diagnose_error(resolver->diagnostics, span, "bad pattern: %s", mistake.message);
  failure_clear(&mistake);
}

static void fold_list(Resolver *resolver, Expr *expr) {
  Value list = {.kind = VALUE_LIST};
  for (const Expr *item = expr->items; item; item = item->next, list.size++) {
    if (item->kind != EXPR_CONSTANT || item->constant.nesting == LIST_NESTING_MAX)
      return;
    if (item->constant.kind == VALUE_LIST && item->constant.nesting >= list.nesting)
      list.nesting = item->constant.nesting + 1;
  }
  Value *next = list.items = arena_alloc(&resolver->program->arena, list.size * sizeof(Value));
  for (const Expr *item = expr->items; item; item = item->next)
    *next++ = item->constant;
  become_constant(expr, list);
}

/* Enough folding for `60 * seconds`, `PREFIX + "name"` and `["a"] + others` to be constants. */
static void fold_arithmetic(Resolver *resolver, Expr *expr) {
  enum { LONGEST_FOLDED = 1 << 16 };
  if (expr->left->kind != EXPR_CONSTANT || expr->right->kind != EXPR_CONSTANT)
    return;
  Value a = expr->left->constant;
  Value b = expr->right->constant;
  if (a.kind == VALUE_INTEGER && b.kind == VALUE_INTEGER) {
    int64_t result;
    if (!(expr->kind == EXPR_ADD        ? __builtin_add_overflow(a.integer, b.integer, &result)
          : expr->kind == EXPR_SUBTRACT ? __builtin_sub_overflow(a.integer, b.integer, &result)
                                        : __builtin_mul_overflow(a.integer, b.integer, &result)))
      become_constant(expr, value_integer(result));
  } else if (expr->kind != EXPR_ADD || a.kind != b.kind || a.size + b.size > LONGEST_FOLDED) {
    return;
  } else if (a.kind == VALUE_STRING) {
    Buf text = {0};
    buf_add(&text, value_text(a));
    buf_add(&text, value_text(b));
    become_constant(expr, value_string(arena_str(&resolver->program->arena, buf_str(&text))));
    buf_free(&text);
  } else if (a.kind == VALUE_LIST) {
    Value sum = {
        .kind = VALUE_LIST, .nesting = MAX_OF(a.nesting, b.nesting), .size = a.size + b.size};
    sum.items = arena_alloc(&resolver->program->arena, sum.size * sizeof(Value));
    memcpy(sum.items, a.items, a.size * sizeof(Value));
    memcpy(sum.items + a.size, b.items, b.size * sizeof(Value));
    become_constant(expr, sum);
  }
}

static bool resolve_function(Resolver *resolver, Expr *call, Function function) {
  call->kind = EXPR_FUNCTION;
  call->slot = function;
  if (function == FUNCTION_METHOD_NAMES) {
    become_constant(call, methods_select(resolver, call));
    return !value_is_absent(call->constant);
  }
  if (function == FUNCTION_UNLISTED)
    return resolve_unlisted(resolver, call);
  if (!resolve_builtin_call(resolver, call, builtin_functions))
    return false;
  if (function == FUNCTION_LOST_SINCE || function == FUNCTION_SCHEMA ||
      function == FUNCTION_WELL_FORMED)
    infer_cite(call->items);
  if (function == FUNCTION_CONFORMS)
    infer_cite(call->items->next);
  if (function == FUNCTION_SCHEMA)
    check_word(resolver, call->items->next, (const char *const[]){"2020-12", "7", NULL},
               "a draft is \"2020-12\" or \"7\"");
  return true;
}

static bool resolve_func_call(Resolver *resolver, Expr *call) {
  int function = builtin_find(builtin_functions, call->name);
  const Decl *own = names_find(resolver->pack, SPACE_CALLABLE, call->name);
  if (function >= 0 && !(own && own->kind == DECL_FUNC))
    return resolve_function(resolver, call, (Function)function);
  Span name = call_name_span(call);
  call->decl = resolver_find(resolver, SPACE_CALLABLE, call->name, name, "function");
  if (call->decl && call->decl->kind != DECL_FUNC)
    diagnose_error(resolver->diagnostics, name, "'%.*s' is a proc, which gives no value",
                   STR_ARG(call->name));
  resolve_call(resolver, call);
  return call->decl && call->decl->kind == DECL_FUNC && call->decl->progress == RESOLVED;
}

void resolve_loop(Resolver *resolver, Loop *loop) {
  resolve_expr(resolver, loop->source);
  VEC_PUSH(&resolver->inference.looped, loop->source);
  if (loop->key) {
    resolver_declare(resolver, loop->key);
    loop->key->inferred.kinds = KIND_ANY;
  }
  resolver_declare(resolver, loop->value);
  infer_element(&resolver->inference, loop->value, loop->source);
}

static void resolve_operands(Resolver *resolver, Expr *expr) {
  for (Expr *item = expr->items; item; item = item->next)
    resolve_expr(resolver, item);
  resolve_expr(resolver, expr->left);
  if (expr->kind == EXPR_AND)
    assume_shapes(resolver, expr->left);
  resolve_expr(resolver, expr->right);
  resolve_expr(resolver, expr->third);
}

static bool resolve_shape_test(Resolver *resolver, Expr *test) {
  resolve_expr(resolver, test->left);
  if (!test->type)
    return resolve_method_part(resolver, test->right, true);
  resolve_type(resolver, test->type);
  return true;
}

static void use_field(Resolver *resolver, Expr *access) {
  access->field = resolver_field_name(resolver, access->name);
  VEC_PUSH(&resolver->field_uses, (FieldUse){access, resolver->pack, access->kind == EXPR_FIELD});
}

/* A func or a proc is not held to this, since it may have other callers. */
static void check_dot(Resolver *resolver, const Expr *dot) {
  const Program *program = resolver->program;
  if (resolver->decl == program->events[EVENT_END] ||
      resolver->decl == program->events[EVENT_SETTLE])
    diagnose_warning(resolver->diagnostics, dot->span,
                     "there is no frame at the end, so this is absent; keep the value in a var");
}

/* What is left to do once the operands are resolved. */
static void complete(Resolver *resolver, Expr *expr) {
  switch (expr->kind) {
  case EXPR_PATH:
    check_dot(resolver, expr);
    break;
  case EXPR_MEMBER:
    if (expr->left->kind == EXPR_PATH)
      extend_path(resolver, expr, expr->name);
    else
      use_field(resolver, expr);
    check_against_shapes(resolver, expr);
    break;
  case EXPR_INDEX:
    if (expr->left->kind == EXPR_PATH && is_constant(expr->right, VALUE_STRING)) {
      extend_path(resolver, expr, value_text(expr->right->constant));
      check_against_shapes(resolver, expr);
    }
    break;
  case EXPR_FIELD:
    use_field(resolver, expr);
    break;
  case EXPR_LIST:
    fold_list(resolver, expr);
    break;
  case EXPR_ADD:
  case EXPR_SUBTRACT:
  case EXPR_MULTIPLY:
    fold_arithmetic(resolver, expr);
    break;
  case EXPR_MATCH:
    compile_pattern(resolver, expr);
    break;
  default:
    if (expr_compares_with_strings(expr))
      resolver_note_strings(resolver, expr->right->constant);
  }
}

/* False when a mistake leaves the expression without a meaning. */
static bool resolve_by_kind(Resolver *resolver, Expr *expr) {
  if (expr->kind == EXPR_MEMBER && methods_subscripted(resolver, expr->left))
    return resolve_method_part(resolver, expr, false);
  if (methods_subscripted(resolver, expr)) {
    diagnose_error(resolver->diagnostics, expr->span,
                   "say which part of the method's line is meant, such as .side or .kind");
    return false;
  }
  switch (expr->kind) {
  case EXPR_NAME:
    return resolve_name(resolver, expr);
  case EXPR_CALL:
    return resolve_func_call(resolver, expr);
  case EXPR_IS:
    return resolve_shape_test(resolver, expr);
  case EXPR_MAP ... EXPR_FIRST:
    resolve_loop(resolver, expr->loop);
    resolve_operands(resolver, expr);
    return true;
  default:
    resolve_operands(resolver, expr);
    complete(resolver, expr);
    return true;
  }
}

void resolve_expr(Resolver *resolver, Expr *expr) {
  if (!expr)
    return;
  Scope scope = resolver->scope;
  if (!resolver_descend(resolver, expr->span) || !resolve_by_kind(resolver, expr))
    *expr = (Expr){.kind = EXPR_PATH, .next = expr->next, .span = expr->span, .is_broken = true};
  else if (expr->kind > EXPR_PATH)
    VEC_PUSH(&resolver->inference.operations, expr);
  resolver->scope = scope;
  resolver->depth--;
}

bool resolve_constant(Resolver *resolver, Expr *expr) {
  size_t errors = resolver->diagnostics->errors;
  resolve_expr(resolver, expr);
  if (expr->kind != EXPR_CONSTANT && !expr->is_broken && resolver->diagnostics->errors == errors)
    diagnose_error(resolver->diagnostics, expr->span,
                   "this must be a literal, a constant, or a list or a sum of them");
  return expr->kind == EXPR_CONSTANT;
}
