/* Resolves expressions. */
#include "lang/resolver.h"

static void become_constant(Expr *expr, Value value) {
  *expr = (Expr){.kind = EXPR_CONSTANT, .constant = value, .next = expr->next, .span = expr->span};
}

static bool is_constant(const Expr *expr, ValueKind kind) {
  return expr->kind == EXPR_CONSTANT && expr->constant.kind == kind;
}

static bool fail_unknown_name(const Resolver *resolver, const Expr *expr) {
  Nearest nearest = {.wanted = expr->name};
  for (const Local *local = resolver->scope; local; local = local->outer)
    nearest_offer(&nearest, local->name.text);
  names_offer(resolver->pack, SPACE_VALUE, &nearest);
  names_offer_builtins(builtin_facts, &nearest);
  return names_fail_unknown(resolver->failure, expr->span, "name", &nearest);
}

static bool resolve_name(Resolver *resolver, Expr *expr) {
  for (Local *local = resolver->scope; local; local = local->outer) {
    if (str_equal(local->name.text, expr->name)) {
      expr->kind = EXPR_LOCAL;
      expr->local = local;
      expr->slot = local->slot;
      return true;
    }
  }
  Decl *decl = names_find(resolver->pack, SPACE_VALUE, expr->name);
  if (decl && decl->kind == DECL_CONST) {
    if (!resolve_decl(resolver, decl, expr->span))
      return false;
    become_constant(expr, decl->expr->constant);
  } else if (decl) {
    expr->kind = EXPR_GLOBAL;
    expr->decl = decl;
    expr->slot = decl->slot;
    expr->is_scoped = decl->pack->is_scoped;
    resolver_needs_check(resolver, expr->span);
  } else {
    int fact = builtin_find(builtin_facts, expr->name);
    if (fact < 0)
      return fail_unknown_name(resolver, expr);
    expr->kind = EXPR_FACT;
    expr->slot = (uint32_t)fact;
    if (builtin_facts[fact].needs_check)
      resolver_needs_check(resolver, expr->span);
  }
  return true;
}

static FieldName *intern_field(Program *program, Str name) {
  MapEntry *entry = map_obtain(&program->field_names, name, sizeof(FieldName));
  FieldName *field = map_block(entry);
  if (field->id == 0)
    *field = (FieldName){.key = json_key(map_key(entry)), .id = program->field_names.count};
  return field;
}

/* Equal paths share a slot, so that the engine looks each up once for all handlers. */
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
  expr->field = intern_field(resolver->program, name);
  expr->slot = path_slot(resolver, expr->left, expr->field);
}

/* A handler mostly tests a shape and then reads its members, which need not be searched twice. */
static void share_members(Resolver *resolver, Expr *test) {
  const Type *type = type_unnamed(test->type);
  if (test->left->kind != EXPR_PATH || type->kind != TYPE_OBJECT)
    return;
  size_t count = 0;
  for (const TypeMember *member = type->members; member; member = member->next)
    count++;
  uint32_t *slot = arena_alloc(&resolver->program->arena, count * sizeof *slot);
  test->member_paths = slot;
  for (const TypeMember *member = type->members; member; member = member->next)
    *slot++ = path_slot(resolver, test->left, intern_field(resolver->program, member->key.name));
}

static bool compile_pattern(Resolver *resolver, Expr *match) {
  Span span = match->right->span;
  if (!is_constant(match->right, VALUE_STRING))
    return fail_at(resolver->failure, span, "a pattern must be a constant string");
  Failure mistake = {0};
  size_t offset;
  match->pattern = pattern_compile(value_text(match->right->constant), &mistake, &offset);
  if (match->pattern) {
    VEC_PUSH(&resolver->program->patterns, match->pattern);
    return true;
  }
  if (span.text.data[0] == '\'' && offset + 1 < span.text.size)
    span.text = (Str){span.text.data + 1 + offset, 1};
  fail_at(resolver->failure, span, "bad pattern: %s", mistake.message);
  failure_clear(&mistake);
  return false;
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

/* Enough folding for `60 * seconds` and `["a"] + others` to be constants. */
static void fold_arithmetic(Resolver *resolver, Expr *expr) {
  enum { LONGEST_FOLDED_LIST = 1 << 16 };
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
  } else if (a.kind == VALUE_LIST && b.kind == VALUE_LIST && expr->kind == EXPR_ADD &&
             a.size + b.size <= LONGEST_FOLDED_LIST) {
    Value sum = {
        .kind = VALUE_LIST, .nesting = MAX_OF(a.nesting, b.nesting), .size = a.size + b.size};
    sum.items = arena_alloc(&resolver->program->arena, sum.size * sizeof(Value));
    memcpy(sum.items, a.items, a.size * sizeof(Value));
    memcpy(sum.items + a.size, b.items, b.size * sizeof(Value));
    become_constant(expr, sum);
  }
}

static bool resolve_func_call(Resolver *resolver, Expr *call) {
  int function = builtin_find(builtin_functions, call->name);
  Decl *own = names_find(resolver->pack, SPACE_CALLABLE, call->name);
  if (function >= 0 && !(own && own->kind == DECL_FUNC)) {
    call->kind = EXPR_FUNCTION;
    call->slot = (uint32_t)function;
    return resolve_builtin_call(resolver, call, builtin_functions);
  }
  Span name = {call->span.file, call->name};
  if (!(call->decl = resolver_find(resolver, SPACE_CALLABLE, name, "function")))
    return false;
  if (call->decl->kind != DECL_FUNC)
    return fail_at(resolver->failure, name, "'%.*s' is a proc, which gives no value",
                   STR_ARG(call->name));
  return resolve_call(resolver, call);
}

bool resolve_loop(Resolver *resolver, Loop *loop) {
  if (!resolve_expr(resolver, loop->source))
    return false;
  if (loop->key)
    resolver_declare(resolver, loop->key);
  resolver_declare(resolver, loop->value);
  flows_add(&resolver->flows, &loop->value->may_be_json, loop->source);
  return true;
}

static bool resolve_operands(Resolver *resolver, Expr *expr) {
  for (Expr *item = expr->items; item; item = item->next)
    if (!resolve_expr(resolver, item))
      return false;
  return resolve_expr(resolver, expr->left) && resolve_expr(resolver, expr->right) &&
         resolve_expr(resolver, expr->third);
}

/* What is left to do once the operands are resolved. */
static bool complete(Resolver *resolver, Expr *expr) {
  switch (expr->kind) {
  case EXPR_MEMBER:
    if (expr->left->kind == EXPR_PATH) {
      extend_path(resolver, expr, expr->name);
    } else {
      expr->field = intern_field(resolver->program, expr->name);
      expr->slot = expr->field->id;
      VEC_PUSH(&resolver->flows.reads, expr);
    }
    return true;
  case EXPR_INDEX:
    if (expr->left->kind == EXPR_PATH && is_constant(expr->right, VALUE_STRING))
      extend_path(resolver, expr, value_text(expr->right->constant));
    return true;
  case EXPR_FIELD:
    expr->field = intern_field(resolver->program, expr->name);
    expr->field->is_written = true;
    flows_add(&resolver->flows, &expr->field->may_be_json, expr->left);
    return true;
  case EXPR_LIST:
    fold_list(resolver, expr);
    return true;
  case EXPR_ADD:
  case EXPR_SUBTRACT:
  case EXPR_MULTIPLY:
    fold_arithmetic(resolver, expr);
    return true;
  case EXPR_MATCH:
    return compile_pattern(resolver, expr);
  case EXPR_IS:
    if (!resolve_type(resolver, expr->type))
      return false;
    share_members(resolver, expr);
    return true;
  default:
    return true;
  }
}

static bool resolve_by_kind(Resolver *resolver, Expr *expr) {
  switch (expr->kind) {
  case EXPR_NAME:
    return resolve_name(resolver, expr);
  case EXPR_CALL:
    return resolve_func_call(resolver, expr);
  case EXPR_MAP:
  case EXPR_ANY:
  case EXPR_ALL:
  case EXPR_FIRST:
    return resolve_loop(resolver, expr->loop) && resolve_operands(resolver, expr);
  default:
    return resolve_operands(resolver, expr) && complete(resolver, expr);
  }
}

bool resolve_expr(Resolver *resolver, Expr *expr) {
  if (!expr)
    return true;
  Local *scope = resolver->scope;
  bool is_sound = resolver_descend(resolver, expr->span) && resolve_by_kind(resolver, expr);
  resolver->scope = scope;
  resolver->depth--;
  return is_sound;
}
