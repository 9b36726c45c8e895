#include "lang/resolver.h"

#include "base/limits.h"

static bool reach_depth(Resolver *resolver, int depth, Span span) {
  resolver->effects->depth = MAX_OF(resolver->effects->depth, depth - resolver->base_depth);
  return depth <= LIMIT_RULE_NESTING ||
         fail_at(resolver->failure, span, "this is nested too deeply");
}

bool resolver_descend(Resolver *resolver, Span span) {
  return reach_depth(resolver, ++resolver->depth, span);
}

void resolver_declare(Resolver *resolver, Local *local) {
  local->slot = resolver->program->local_count++;
  local->outer = resolver->scope;
  resolver->scope = local;
}

void resolver_needs_check(Resolver *resolver, Span span) {
  if (!resolver->effects->needs_check.file)
    resolver->effects->needs_check = span;
}

Decl *resolver_find(Resolver *resolver, Space space, Span name, const char *what) {
  Decl *decl = names_find(resolver->pack, space, name.text);
  if (!decl) {
    Nearest nearest = {.wanted = name.text};
    names_offer(resolver->pack, space, &nearest);
    if (space == SPACE_CALLABLE)
      names_offer_builtins(builtin_functions, &nearest);
    names_fail_unknown(resolver->failure, name, what, &nearest);
  }
  return decl;
}

static bool resolve_handlers(Resolver *resolver, const Decl *event) {
  for (Decl *handler = event->attached; handler; handler = handler->next_attached) {
    resolver->pack = handler->pack;
    if (!resolve_expr(resolver, handler->expr) || !resolve_block(resolver, handler->body))
      return false;
  }
  return true;
}

static bool resolve_contents(Resolver *resolver, Decl *decl) {
  for (Local *parameter = decl->parameters; parameter; parameter = parameter->next)
    resolver_declare(resolver, parameter);
  if (decl->kind == DECL_EVENT)
    return resolve_handlers(resolver, decl);
  if (decl->kind == DECL_SHAPE)
    return resolve_type(resolver, decl->type);
  if (!resolve_expr(resolver, decl->expr) || !resolve_block(resolver, decl->body))
    return false;

  if (decl->kind == DECL_FUNC)
    flows_add(&resolver->flows, &decl->may_be_json, decl->expr);
  bool needs_constant = decl->kind == DECL_CONST || decl->kind == DECL_VAR;
  if (needs_constant && decl->expr && decl->expr->kind != EXPR_CONSTANT)
    return fail_at(resolver->failure, decl->expr->span,
                   "this must be a literal, a constant, or a list or a sum of them");
  return true;
}

/* The engine recurses as the tree and its calls do, so their depths add up. */
static bool take_effects(Resolver *resolver, const Effects *effects, Span use) {
  resolver_needs_check(resolver, effects->needs_check);
  if (!resolver->effects->describes.file)
    resolver->effects->describes = effects->describes;
  return reach_depth(resolver, resolver->depth + effects->depth, use);
}

bool resolve_decl(Resolver *resolver, Decl *decl, Span use) {
  if (decl->progress == RESOLVING)
    return fail_at(resolver->failure, use, "'%.*s' leads back to itself; rules cannot recurse",
                   STR_ARG(decl->name.text));
  if (decl->progress == UNRESOLVED) {
    Resolver outer = *resolver;
    resolver->pack = decl->pack;
    resolver->scope = NULL;
    resolver->effects = &decl->effects;
    resolver->base_depth = resolver->depth;
    decl->progress = RESOLVING;
    bool is_sound = resolve_contents(resolver, decl);
    decl->progress = RESOLVED;
    resolver->pack = outer.pack;
    resolver->scope = outer.scope;
    resolver->effects = outer.effects;
    resolver->base_depth = outer.base_depth;
    if (!is_sound)
      return false;
  }
  return !resolver->effects || take_effects(resolver, &decl->effects, use);
}

static bool resolve_arguments(Resolver *resolver, Expr *call, size_t least, size_t most) {
  size_t count = 0;
  for (Expr *argument = call->items; argument; argument = argument->next, count++)
    if (!resolve_expr(resolver, argument))
      return false;
  if (count >= least && count <= most)
    return true;
  size_t wanted = count < least ? least : most;
  return fail_at(resolver->failure, call->span, "'%.*s' takes %zu argument%s, not %zu",
                 STR_ARG(call->name), wanted, wanted == 1 ? "" : "s", count);
}

bool resolve_call(Resolver *resolver, Expr *call) {
  size_t count = 0;
  for (const Local *parameter = call->decl->parameters; parameter; parameter = parameter->next)
    count++;
  if (!resolve_arguments(resolver, call, count, count))
    return false;
  Expr *argument = call->items;
  for (Local *parameter = call->decl->parameters; parameter; parameter = parameter->next) {
    flows_bind(&resolver->flows, parameter, argument);
    argument = argument->next;
  }
  return resolve_decl(resolver, call->decl, call->span);
}

bool resolve_builtin_call(Resolver *resolver, Expr *call, const Builtin *table) {
  const Builtin *builtin = &table[call->slot];
  if (builtin->needs_check)
    resolver_needs_check(resolver, call->span);
  return resolve_arguments(resolver, call, builtin->least_arguments, builtin->most_arguments);
}
