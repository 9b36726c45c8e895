/* Resolves `methods` tables, and the expressions that look into them. */
#include "lang/resolver.h"

static void enter_names(Resolver *resolver, Decl *table, Method *method, Value *names) {
  for (const Expr *name = method->names; name; name = name->next) {
    Method **known = MAP_PUT(&table->methods_by_name, value_text(name->constant), Method *);
    if (*known)
      diagnose_error(resolver->diagnostics, name->span, "this method is listed already");
    *known = method;
    names->items[names->size++] = name->constant;
  }
}

/* Afterwards the table's `expr` is the list of its names, which is what its own name stands for. */
void resolve_methods(Resolver *resolver, Decl *table) {
  Arena *arena = &resolver->program->arena;
  size_t count = 0;
  for (const Method *method = table->methods; method; method = method->next)
    for (const Expr *name = method->names; name; name = name->next)
      count++;
  Value names = {.kind = VALUE_LIST, .items = arena_alloc(arena, count * sizeof(Value))};
  for (Method *method = table->methods; method; method = method->next) {
    enter_names(resolver, table, method, &names);
    for (Expr *attribute = method->attributes; attribute; attribute = attribute->next) {
      attribute->field = resolver_field_name(resolver, attribute->name);
      resolve_constant(resolver, attribute->left);
    }
  }
  resolver_note_strings(resolver, names);
  table->expr = arena_copy(arena, &(Expr){EXPR_CONSTANT, .constant = names}, sizeof(Expr));
}

void resolve_method_shapes(Resolver *resolver, const Decl *shapes) {
  for (const Method *method = shapes->methods; method; method = method->next) {
    if (method->params)
      resolve_type(resolver, method->params);
    if (method->result)
      resolve_type(resolver, method->result);
  }
}

static Decl *table_named(Resolver *resolver, const Expr *expr) {
  if (expr->kind != EXPR_NAME || resolver_local(resolver, expr->name))
    return NULL;
  Decl *decl = resolver_look_up(resolver, SPACE_VALUE, expr->name, expr->span);
  return decl && decl->kind == DECL_METHODS ? decl : NULL;
}

Decl *methods_subscripted(Resolver *resolver, const Expr *expr) {
  return expr->kind == EXPR_INDEX ? table_named(resolver, expr->left) : NULL;
}

static bool check_attribute(Resolver *resolver, const Decl *table, const Expr *part) {
  for (const Method *method = table->methods; method; method = method->next)
    for (const Expr *attribute = method->attributes; attribute; attribute = attribute->next)
      if (attribute->field == part->field)
        return true;
  Nearest nearest = {.wanted = part->name};
  for (const Method *method = table->methods; method; method = method->next)
    for (const Expr *attribute = method->attributes; attribute; attribute = attribute->next)
      nearest_offer(&nearest, attribute->name);
  diagnose_unknown(resolver->diagnostics, (Span){part->span.file, part->name}, "attribute",
                   &nearest);
  return false;
}

bool resolve_method_part(Resolver *resolver, Expr *expr, bool wants_shape) {
  Decl *table = expr->kind == EXPR_MEMBER ? methods_subscripted(resolver, expr->left) : NULL;
  uint32_t part = str_is(expr->name, "params")   ? METHOD_PARAMS
                  : str_is(expr->name, "result") ? METHOD_RESULT
                                                 : METHOD_ATTRIBUTE;
  if (!table || wants_shape != (part != METHOD_ATTRIBUTE)) {
    diagnose_error(resolver->diagnostics, expr->span, "%s",
                   wants_shape ? "expected a type, or the params or result in a 'methods' table"
                               : "this is a shape, which only 'is' can test");
    return false;
  }
  expr->kind = EXPR_METHOD;
  expr->left = expr->left->right;
  expr->decl = table;
  expr->slot = part;
  expr->field = resolver_field_name(resolver, expr->name);
  resolve_expr(resolver, expr->left);
  if (table->is_broken)
    return false;
  resolve_decl(resolver, table, expr->span);
  if (wants_shape)
    resolve_decl(resolver, table->method_shapes, expr->span);
  return wants_shape || check_attribute(resolver, table, expr);
}

static bool is_word(const Expr *attribute, const Expr *wanted) {
  return wanted->constant.kind == VALUE_STRING &&
         str_equal(value_text(attribute->left->constant), value_text(wanted->constant));
}

Value methods_select(Resolver *resolver, Expr *call) {
  const Decl *table = call->items ? table_named(resolver, call->items) : NULL;
  if (!resolve_builtin_call(resolver, call, builtin_functions) || (table && table->is_broken))
    return ABSENT;
  const Expr *side = call->items->next;
  const Expr *kind = side->next;
  if (!table || !table->expr || side->kind != EXPR_CONSTANT || kind->kind != EXPR_CONSTANT) {
    diagnose_error(resolver->diagnostics, call->span,
                   "this takes a 'methods' table, and then a side and a kind as constants");
    return ABSENT;
  }
  Value names = {.kind = VALUE_LIST};
  names.items = arena_alloc(&resolver->program->arena, table->expr->constant.size * sizeof(Value));
  for (const Method *method = table->methods; method; method = method->next)
    if (is_word(method->attributes, side) && is_word(method->attributes->next, kind))
      for (const Expr *name = method->names; name; name = name->next)
        names.items[names.size++] = name->constant;
  return names;
}
