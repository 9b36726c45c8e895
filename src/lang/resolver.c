#include "lang/resolver.h"

#include "base/limits.h"

static bool reach_depth(Resolver *resolver, int depth, Span span) {
  Effects *effects = &resolver->decl->effects;
  effects->depth = MAX_OF(effects->depth, depth - resolver->decl->base_depth);
  if (depth <= LIMIT_RULE_NESTING)
    return true;
  /* All that lies as deep would say the same. */
  if (!resolver->has_gaps)
    diagnose_error(resolver->diagnostics, span, "this is nested too deeply");
  resolver->has_gaps = true;
  return false;
}

bool resolver_descend(Resolver *resolver, Span span) {
  return reach_depth(resolver, ++resolver->depth, span);
}

void resolver_declare(Resolver *resolver, Local *local) {
  if (local->slot == 0)
    local->slot = resolver->program->local_count++;
  local->outer = resolver->scope.locals;
  resolver->scope.locals = local;
}

Local *resolver_local(const Resolver *resolver, Str name) {
  Local *local = resolver->scope.locals;
  while (local && !str_equal(local->name, name))
    local = local->outer;
  return local;
}

void resolver_needs_check(Resolver *resolver, Span span) {
  if (!resolver->decl->effects.needs_check.file)
    resolver->decl->effects.needs_check = span;
}

void resolver_describes(Resolver *resolver, Span span) {
  if (!resolver->decl->effects.describes.file)
    resolver->decl->effects.describes = span;
}

FieldName *resolver_field_name(Resolver *resolver, Str name) {
  Map *names = &resolver->program->field_names;
  MapEntry *entry = map_obtain(names, name, sizeof(FieldName));
  FieldName *field = map_block(entry);
  if (field->id == 0)
    *field = (FieldName){.key = json_key(map_key(entry)), .id = names->count};
  return field;
}

void resolver_note_strings(Resolver *resolver, Value constant) {
  if (constant.kind == VALUE_STRING)
    *MAP_PUT(&resolver->program->strings, value_text(constant), Value) = constant;
  for (size_t i = 0; constant.kind == VALUE_LIST && i < constant.size; i++)
    resolver_note_strings(resolver, constant.items[i]);
}

Span call_name_span(const Expr *call) {
  Span span = call->span;
  span.text.size = MIN_OF(span.text.size, call->name.size);
  return span;
}

Decl *resolver_look_up(Resolver *resolver, Space space, Str name, Span span) {
  Decl *decl = names_find(resolver->pack, space, name);
  if (decl && decl->pack != resolver->pack && !names_is_offered(decl))
    diagnose_warning(resolver->diagnostics, span,
                     "'%.*s' is private to the pack %s, and may change or go", STR_ARG(name),
                     decl->pack->name);
  return decl;
}

void resolver_unknown(Resolver *resolver, Space space, Span span, const char *what,
                      Nearest *nearest) {
  names_offer(resolver->pack, space, nearest);
  diagnose_unknown(resolver->diagnostics, span, what, nearest);
  /* That nothing uses what was probably meant is the same mistake. */
  Decl *meant = nearest->best.size ? names_find(resolver->pack, space, nearest->best) : NULL;
  if (meant)
    meant->is_used = true;
}

Decl *resolver_find(Resolver *resolver, Space space, Str name, Span span, const char *what) {
  Decl *decl = resolver_look_up(resolver, space, name, span);
  if (!decl) {
    Nearest nearest = {.wanted = name};
    if (space == SPACE_CALLABLE)
      names_offer_builtins(builtin_functions, &nearest);
    resolver_unknown(resolver, space, span, what, &nearest);
  }
  return decl;
}

static void resolve_handlers(Resolver *resolver, const Decl *event) {
  Scope parameters = resolver->scope;
  for (Decl *handler = event->attached; handler; handler = handler->next_attached) {
    resolver->pack = handler->pack;
    resolve_expr(resolver, handler->expr);
    assume_shapes(resolver, handler->expr);
    resolve_block(resolver, handler->body);
    resolver->scope = parameters;
  }
}

static void resolve_contents(Resolver *resolver, Decl *decl) {
  for (Local *parameter = decl->parameters; parameter; parameter = parameter->next) {
    resolver_declare(resolver, parameter);
    /* Code may well provide for kinds of argument that nothing passes it yet. */
    parameter->inferred.kinds = KIND_ANY;
  }
  switch (decl->kind) {
  case DECL_EVENT:
    resolve_handlers(resolver, decl);
    return;
  case DECL_SHAPE:
    resolve_shape(resolver, decl);
    return;
  case DECL_METHODS:
    resolve_methods(resolver, decl);
    return;
  case DECL_METHOD_SHAPES:
    resolve_method_shapes(resolver, decl);
    return;
  case DECL_CONST:
  case DECL_VAR:
    if (decl->expr)
      resolve_constant(resolver, decl->expr);
    break;
  default:
    resolve_expr(resolver, decl->expr);
    resolve_block(resolver, decl->body);
  }
  if (decl->expr)
    infer_from(&resolver->inference, &decl->inferred, decl->expr);
}

/* The engine recurses as the tree and its calls do, so their depths add up. */
static void take_effects(Resolver *resolver, const Effects *effects, Span use) {
  resolver_needs_check(resolver, effects->needs_check);
  resolver_describes(resolver, effects->describes);
  reach_depth(resolver, resolver->depth + effects->depth, use);
}

void resolve_decl(Resolver *resolver, Decl *decl, Span use) {
  if (decl->progress == RESOLVING) {
    diagnose_error(resolver->diagnostics, use, "'%.*s' leads back to itself; rules cannot recurse",
                   STR_ARG(decl->name.text));
    return;
  }
  if (decl->progress == UNRESOLVED) {
    Resolver outer = *resolver;
    resolver->pack = decl->pack;
    resolver->scope = (Scope){0};
    resolver->decl = decl;
    decl->base_depth = resolver->depth;
    decl->progress = RESOLVING;
    resolve_contents(resolver, decl);
    decl->progress = RESOLVED;
    resolver->pack = outer.pack;
    resolver->scope = outer.scope;
    resolver->decl = outer.decl;
  }
  if (resolver->decl)
    take_effects(resolver, &decl->effects, use);
}

void resolve_stateless(Resolver *resolver, Decl *decl, const char *what) {
  resolve_decl(resolver, decl, decl->name);
  if (decl->effects.needs_check.file)
    diagnose_error(resolver->diagnostics, decl->effects.needs_check,
                   "%s sees one frame alone, so it cannot use this", what);
}

static size_t resolve_arguments(Resolver *resolver, Expr *call) {
  size_t count = 0;
  for (Expr *argument = call->items; argument; argument = argument->next, count++)
    resolve_expr(resolver, argument);
  return count;
}

static bool check_count(Resolver *resolver, const Expr *call, size_t count, size_t least,
                        size_t most) {
  if (count >= least && count <= most)
    return true;
  size_t wanted = count < least ? least : most;
  diagnose_error(resolver->diagnostics, call->span, "'%.*s' takes %zu argument%s, not %zu",
                 STR_ARG(call->name), wanted, wanted == 1 ? "" : "s", count);
  return false;
}

void resolve_call(Resolver *resolver, Expr *call) {
  size_t count = resolve_arguments(resolver, call);
  if (!call->decl || call->decl->is_broken)
    return;
  size_t wanted = 0;
  Expr *argument = call->items;
  for (Local *parameter = call->decl->parameters; parameter; parameter = parameter->next) {
    wanted++;
    if (argument) {
      infer_binding(&resolver->inference, parameter, argument);
      argument = argument->next;
    }
  }
  check_count(resolver, call, count, wanted, wanted);
  resolve_decl(resolver, call->decl, call->span);
}

bool resolve_builtin_call(Resolver *resolver, Expr *call, const Builtin *table) {
  const Builtin *builtin = &table[call->slot];
  if (builtin->needs_check)
    resolver_needs_check(resolver, call->span);
  return check_count(resolver, call, resolve_arguments(resolver, call), builtin->least_arguments,
                     builtin->most_arguments);
}
