/* Resolves the types in shapes. */
#include "lang/resolver.h"

static const struct {
  const char *name;
  unsigned bits;
} basic_types[] = {
    {"any", ~0U},
    {"string", 1 << NODE_STRING},
    {"integer", TYPE_BIT_INTEGER},
    {"number", 1 << NODE_NUMBER | TYPE_BIT_INTEGER},
    {"boolean", 1 << NODE_TRUE | 1 << NODE_FALSE},
    {"object", 1 << NODE_OBJECT},
    {"array", 1 << NODE_ARRAY},
};

static bool resolve_named(Resolver *resolver, Type *type) {
  Decl *shape = names_find(resolver->pack, SPACE_SHAPE, type->span.text);
  if (shape) {
    type->inner = shape->type;
    bool is_sound = resolve_decl(resolver, shape, type->span);
    type->sure_bits = shape->type->sure_bits;
    return is_sound;
  }
  for (size_t i = 0; i < COUNT_OF(basic_types); i++) {
    if (str_is(type->span.text, basic_types[i].name)) {
      type->kind = TYPE_BASIC;
      type->sure_bits = basic_types[i].bits;
      return true;
    }
  }
  Nearest nearest = {.wanted = type->span.text};
  names_offer(resolver->pack, SPACE_SHAPE, &nearest);
  for (size_t i = 0; i < COUNT_OF(basic_types); i++)
    nearest_offer(&nearest, str_from(basic_types[i].name));
  return names_fail_unknown(resolver->failure, type->span, "type", &nearest);
}

static bool resolve_parts(Resolver *resolver, Type *type) {
  if (type->kind == TYPE_NAMED)
    return resolve_named(resolver, type);
  if (type->kind == TYPE_LITERAL && type->expr->kind != EXPR_CONSTANT)
    return fail_at(resolver->failure, type->span, "a type cannot hold an expression; use 'where'");
  if (type->kind == TYPE_LITERAL && !memchr(type->span.text.data, '\\', type->span.text.size))
    type->spelling = type->span.text;
  for (TypeMember *member = type->members; member; member = member->next)
    if (!resolve_type(resolver, member->type))
      return false;
  for (Type *inner = type->inner; inner; inner = inner->next) {
    if (!resolve_type(resolver, inner))
      return false;
    if (type->kind == TYPE_UNION)
      type->sure_bits |= inner->sure_bits;
  }
  return resolve_expr(resolver, type->expr);
}

bool resolve_type(Resolver *resolver, Type *type) {
  bool is_sound = resolver_descend(resolver, type->span) && resolve_parts(resolver, type);
  resolver->depth--;
  return is_sound;
}
